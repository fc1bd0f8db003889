# An L-shaped room, 3 m by 5 m, with the goal around the inner corner.
walls:
  - {from: [-0.75, 1.25], to: [2.25, 1.25], height: 1.5, color: green}
  - {from: [2.25, 1.25], to: [2.25, -3.75], height: 1.5, color: red}
  - {from: [2.25, -3.75], to: [0.75, -3.75], height: 1.5, color: purple}
  - {from: [0.75, -3.75], to: [0.75, -1.25], height: 1.5, color: orange}
  - {from: [0.75, -1.25], to: [-0.75, -1.25], height: 1.5, color: blue}
  - {from: [-0.75, -1.25], to: [-0.75, 1.25], height: 1.5, color: yellow}
start: [0, 0, 0]
goal: [1.5, -2.2]
