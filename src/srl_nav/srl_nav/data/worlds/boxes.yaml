# A 2 m ring of low, printed boxes. The workshop around it shows above them.
walls:
  - {from: [2.5, -2.5], to: [2.5, 2.5], height: 2.0, texture: textures/workbench.png}
  - {from: [2.5, 2.5], to: [-2.5, 2.5], height: 2.0, texture: textures/shelves.png}
  - {from: [-2.5, 2.5], to: [-2.5, -2.5], height: 2.0, texture: textures/door.png}
  - {from: [-2.5, -2.5], to: [2.5, -2.5], height: 2.0, texture: textures/lockers.png}
obstacles:
  - {box: [0.2, 1.0], at: [1.1, -0.5], height: 0.3, texture: textures/carton_1.png}
  - {box: [0.2, 1.0], at: [1.1, 0.5], height: 0.3, texture: textures/carton_1.png}
  - {box: [1.0, 0.2], at: [0.5, 1.1], height: 0.3, texture: textures/carton_2.png}
  - {box: [1.0, 0.2], at: [-0.5, 1.1], height: 0.3, texture: textures/carton_2.png}
  - {box: [0.2, 1.0], at: [-1.1, 0.5], height: 0.3, texture: textures/carton_3.png}
  - {box: [0.2, 1.0], at: [-1.1, -0.5], height: 0.3, texture: textures/carton_3.png}
  - {box: [1.0, 0.2], at: [-0.5, -1.1], height: 0.3, texture: textures/carton_4.png}
  - {box: [1.0, 0.2], at: [0.5, -1.1], height: 0.3, texture: textures/carton_4.png}
start: [0, 0, 0]
goal: [0.7, -0.7]
