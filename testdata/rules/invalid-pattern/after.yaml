50:
  - .*spot.*
