10:
  - ondemand.sound.io
50:
  - spot.sound.io
