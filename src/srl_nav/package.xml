<?xml version="1.0"?>
<package format="3">
  <name>srl_nav</name>
  <version>0.1.0</version>
  <description>The learning library and the srl-nav command</description>
  <maintainer email="maintainers@srl-nav.example">srl_nav maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>python3-matplotlib</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-opencv</exec_depend>
  <exec_depend>python3-pil</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>python3-sklearn</exec_depend>
  <exec_depend>python3-venv</exec_depend>
  <test_depend>python3-pytest</test_depend>
  <test_depend>python3-shapely</test_depend>
  <!-- TensorFlow, Numba and the rest of pyproject.toml are absent from Ubuntu 22.04 or too old there.
       `make setup` installs them with pip. -->

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
