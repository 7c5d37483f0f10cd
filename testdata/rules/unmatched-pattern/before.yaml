10:
  - .*
50:
  - lifecycle=spot
