"50":
  - spot
