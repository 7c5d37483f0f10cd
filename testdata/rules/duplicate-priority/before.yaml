50:
  - spot-a
50:
  - spot-b
