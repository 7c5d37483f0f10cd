50:
  - spot
