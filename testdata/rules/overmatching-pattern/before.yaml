10:
  - gpu
  - other
50:
  - nodes
