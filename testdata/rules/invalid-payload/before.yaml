50: spot
