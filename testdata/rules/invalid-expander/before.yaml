extraArgs:
  expander: random,priority
expanderPriorities:
  50: [.*]
