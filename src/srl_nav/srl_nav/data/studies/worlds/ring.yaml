# The ring of printed boxes from `boxes`, before a white background.
walls:
  - {from: [1, -1], to: [1, 1], height: 0.3, texture: ../../worlds/textures/carton_1.png}
  - {from: [1, 1], to: [-1, 1], height: 0.3, texture: ../../worlds/textures/carton_2.png}
  - {from: [-1, 1], to: [-1, -1], height: 0.3, texture: ../../worlds/textures/carton_3.png}
  - {from: [-1, -1], to: [1, -1], height: 0.3, texture: ../../worlds/textures/carton_4.png}
background: white
start: [0, 0, 0]
goal: [0.7, -0.7]
