name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  humble:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - name: colcon test, with the launch tests, in the Humble image
        run: docker compose --file docker/compose.yaml run --build --rm test

  wheels:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    strategy:
      matrix:
        python: ["3.10", "3.11"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: sudo apt-get update && sudo apt-get install -y libgl1-mesa-dri xvfb
      - run: make gazebo test
