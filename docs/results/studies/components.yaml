# studies/components.yaml, shortened to between two and three updates.
params: thesis
set: {training.episodes: 400, training.check_episodes: 0}
variants:
  small: {set: {representation.state_size: 10, training.episodes: 600}}
  large: {world: large, set: {training.episodes: 500}}
  l_shape: {world: l_shape}
  obstacle: {world: obstacle}
