# Thesis 5.1.5: what each sensor adds.
params: thesis
set: {training.episodes: 1250, training.check_episodes: 0}
variants:
  both: {}
  camera: {set: {representation.sensors: camera}}
  lidar: {set: {representation.sensors: lidar}}
