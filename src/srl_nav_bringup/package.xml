<?xml version="1.0"?>
<package format="3">
  <name>srl_nav_bringup</name>
  <version>0.1.0</version>
  <description>Launch files and the RViz view of the srl_nav graph</description>
  <maintainer email="maintainers@srl-nav.example">srl_nav maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>ignition-gazebo6</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>ros2bag</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>ros_gz_bridge</exec_depend>
  <exec_depend>rosbag2_storage_default_plugins</exec_depend>
  <exec_depend>rosbag2_transport</exec_depend>
  <exec_depend>rviz2</exec_depend>
  <exec_depend>srl_nav</exec_depend>
  <exec_depend>srl_nav_nodes</exec_depend>
  <exec_depend>xvfb</exec_depend>
  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
