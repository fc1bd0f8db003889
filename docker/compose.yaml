name: srl_nav

x-workspace: &workspace
  image: srl_nav:humble
  build:
    context: ..
    dockerfile: docker/Dockerfile
  init: true
  # Loopback alone: a simulated robot's commands must not reach a real one.
  network_mode: none
  shm_size: 512m

services:
  sim:
    <<: *workspace
    # As Ctrl-C, so that the run is saved.
    stop_signal: SIGINT
    stop_grace_period: 90s
    volumes:
      - ../runs:/srl_nav/runs
  test:
    <<: *workspace
    profiles: [test]
    command: make test
