extraArgs:
  expander: priority,random
expanderPriorities:
  50: [.*]
