1:
  - .*
2:
  - spot
