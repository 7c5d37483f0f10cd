50:
  - '*spot*'
