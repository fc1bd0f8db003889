# A 4 m room with four coloured walls.
walls:
  - {from: [2, -2], to: [2, 2], height: 1.5, color: red}
  - {from: [2, 2], to: [-2, 2], height: 1.5, color: green}
  - {from: [-2, 2], to: [-2, -2], height: 1.5, color: yellow}
  - {from: [-2, -2], to: [2, -2], height: 1.5, color: purple}
start: [0, 0, 0]
goal: [1.6, -1.3]
