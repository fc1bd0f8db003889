# Thesis 5.3.2: pictures on the walls, against plain colours.
params: thesis
set: {training.episodes: 1700, training.check_episodes: 0}
grid:
  world: [large, realistic]
