# Thesis 5.2.2 to 5.2.4: how many principal components a state of size 10 uses in each room.
params: thesis
set: {training.check_episodes: 0}
variants:
  small:
    set:
      representation: {state_size: 10, updates: 6, update_every: 250}
      training: {episodes: 1500}
  large: {world: large, set: {training.episodes: 1700}}
  l_shape: {world: l_shape, set: {training.episodes: 2000}}
  obstacle: {world: obstacle, set: {training.episodes: 3000}}
