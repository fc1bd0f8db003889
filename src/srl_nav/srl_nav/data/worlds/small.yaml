# A 2 m room with four low, coloured walls.
walls:
  - {from: [1, -1], to: [1, 1], height: 0.5, color: red}
  - {from: [1, 1], to: [-1, 1], height: 0.5, color: green}
  - {from: [-1, 1], to: [-1, -1], height: 0.5, color: yellow}
  - {from: [-1, -1], to: [1, -1], height: 0.5, color: purple}
start: [0, 0, 0]
goal: [0.7, -0.7]
