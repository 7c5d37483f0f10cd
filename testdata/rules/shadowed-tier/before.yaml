1:
  - spot
2:
  - .*
