walls:
- height: 0.5
  color: red
  from: [1.0, -1.0]
  to: [1.0, 1.0]
- height: 0.5
  color: green
  from: [1.0, 1.0]
  to: [-1.0, 1.0]
- height: 0.5
  color: yellow
  from: [-1.0, 1.0]
  to: [-1.0, -1.0]
- height: 0.5
  color: purple
  from: [-1.0, -1.0]
  to: [1.0, -1.0]
obstacles: []
start: [0.0, 0.0, 0.0]
goal: [0.7, -0.7]
floor: '#8c8c8c'
background: '#c8c8c8'
