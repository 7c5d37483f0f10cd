0:
  - ondemand
