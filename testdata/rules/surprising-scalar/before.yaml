9:
  - ondemand
010:
  - spot
