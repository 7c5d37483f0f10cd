10:
  - .*spot.*
50:
  - .*on-demand.*
