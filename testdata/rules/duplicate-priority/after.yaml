50:
  - spot-a
  - spot-b
