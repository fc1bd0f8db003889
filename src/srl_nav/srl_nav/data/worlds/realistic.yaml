# The large room with pictures of a workshop on its walls.
walls:
  - {from: [2, -2], to: [2, 2], height: 1.5, texture: textures/workbench.png}
  - {from: [2, 2], to: [-2, 2], height: 1.5, texture: textures/shelves.png}
  - {from: [-2, 2], to: [-2, -2], height: 1.5, texture: textures/door.png}
  - {from: [-2, -2], to: [2, -2], height: 1.5, texture: textures/lockers.png}
start: [0, 0, 0]
goal: [1.6, -1.3]
