9:
  - ondemand
10:
  - spot
