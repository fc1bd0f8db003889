# The large room with a box on the straight line from start to goal.
walls:
  - {from: [2, -2], to: [2, 2], height: 1.5, color: red}
  - {from: [2, 2], to: [-2, 2], height: 1.5, color: green}
  - {from: [-2, 2], to: [-2, -2], height: 1.5, color: yellow}
  - {from: [-2, -2], to: [2, -2], height: 1.5, color: purple}
obstacles:
  - {box: [0.4, 0.4], at: [0.8, -0.65], height: 0.5, color: blue}
start: [0, 0, 0]
goal: [1.6, -1.3]
