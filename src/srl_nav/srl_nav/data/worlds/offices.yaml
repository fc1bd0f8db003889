# Four identical offices round a hall. Turned by a quarter, only the posters differ.
walls:
  - {from: [4, -4], to: [4, 1.7], height: 2.4, color: white}
  - {from: [4, 1.7], to: [4, 2.9], height: 2.4, color: crimson}
  - {from: [4, 2.9], to: [4, 4], height: 2.4, color: white}
  - {from: [0.7, 0.7], to: [4, 0.7], height: 2.4, color: white}
  - {from: [0.7, 0.7], to: [0.7, 1.1], height: 2.4, color: white}
  - {from: [0.7, 2.0], to: [0.7, 4], height: 2.4, color: white}
  - {from: [4, 4], to: [-1.7, 4], height: 2.4, color: white}
  - {from: [-1.7, 4], to: [-2.9, 4], height: 2.4, color: seagreen}
  - {from: [-2.9, 4], to: [-4, 4], height: 2.4, color: white}
  - {from: [-0.7, 0.7], to: [-0.7, 4], height: 2.4, color: white}
  - {from: [-0.7, 0.7], to: [-1.1, 0.7], height: 2.4, color: white}
  - {from: [-2.0, 0.7], to: [-4, 0.7], height: 2.4, color: white}
  - {from: [-4, 4], to: [-4, -1.7], height: 2.4, color: white}
  - {from: [-4, -1.7], to: [-4, -2.9], height: 2.4, color: royalblue}
  - {from: [-4, -2.9], to: [-4, -4], height: 2.4, color: white}
  - {from: [-0.7, -0.7], to: [-4, -0.7], height: 2.4, color: white}
  - {from: [-0.7, -0.7], to: [-0.7, -1.1], height: 2.4, color: white}
  - {from: [-0.7, -2.0], to: [-0.7, -4], height: 2.4, color: white}
  - {from: [-4, -4], to: [1.7, -4], height: 2.4, color: white}
  - {from: [1.7, -4], to: [2.9, -4], height: 2.4, color: gold}
  - {from: [2.9, -4], to: [4, -4], height: 2.4, color: white}
  - {from: [0.7, -0.7], to: [0.7, -4], height: 2.4, color: white}
  - {from: [0.7, -0.7], to: [1.1, -0.7], height: 2.4, color: white}
  - {from: [2.0, -0.7], to: [4, -0.7], height: 2.4, color: white}
obstacles:
  - {box: [1.4, 0.6], at: [2.2, 3.65], height: 0.75, color: tan}
  - {box: [0.6, 1.4], at: [-3.65, 2.2], height: 0.75, color: tan}
  - {box: [1.4, 0.6], at: [-2.2, -3.65], height: 0.75, color: tan}
  - {box: [0.6, 1.4], at: [3.65, -2.2], height: 0.75, color: tan}
start: [0, 0, 0]
goal: [2.5, 2.0]
