50:
  # - spot
