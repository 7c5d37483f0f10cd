10:
  - ondemand.inverted.io
50:
  - spot.inverted.io
