# A white room with one red wall. A view without that wall fits two or three places.
walls:
  - {from: [2, -2], to: [2, 2], height: 1.5, color: red}
  - {from: [2, 2], to: [-2, 2], height: 1.5, color: white}
  - {from: [-2, 2], to: [-2, -2], height: 1.5, color: white}
  - {from: [-2, -2], to: [2, -2], height: 1.5, color: white}
start: [0, 0, 0]
goal: [1.6, -1.3]
