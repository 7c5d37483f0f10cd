50:
  - .*spot.*
10:
  - .*on-demand.*
