# studies/components.yaml, shortened: three updates, and five in `large`.
params: thesis
set: {training.episodes: 600, training.check_episodes: 0}
variants:
  small: {set: {representation.state_size: 10}}
  large: {world: large, set: {training.episodes: 1000}}
  l_shape: {world: l_shape}
  obstacle: {world: obstacle}
