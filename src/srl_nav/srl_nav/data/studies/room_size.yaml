# Thesis 5.2.3: how long the large room takes.
world: large
params: thesis
set: {training.episodes: 1700, training.check_episodes: 0}
