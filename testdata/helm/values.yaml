extraArgs:
  expander: least-waste
expanderPriorities:
  "10":
  - .*
  "50":
  - .*spot.*
