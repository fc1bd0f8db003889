#!/usr/bin/env bash
# The ROS wheels lack tf2_msgs. This generates its one message that we use, into their venv alone.
set -euo pipefail
test -d "$VIRTUAL_ENV/share/rclpy"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir msg
echo "geometry_msgs/TransformStamped[] transforms" >msg/TFMessage.msg
cat >package.xml <<'END'
<package format="3">
  <name>tf2_msgs</name><version>0.0.0</version><description>TFMessage</description>
  <maintainer email="maintainers@srl-nav.example">srl_nav maintainers</maintainer><license>Apache-2.0</license>
  <depend>geometry_msgs</depend><member_of_group>rosidl_interface_packages</member_of_group>
</package>
END
cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.16)
project(tf2_msgs)
find_package(ament_cmake REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(rosidl_default_generators REQUIRED)
rosidl_generate_interfaces(tf2_msgs msg/TFMessage.msg DEPENDENCIES geometry_msgs)
ament_package()
END
cmake -S . -B build -DBUILD_TESTING=OFF -DCMAKE_INSTALL_PREFIX="$VIRTUAL_ENV" \
    -DCMAKE_INSTALL_RPATH="$VIRTUAL_ENV/lib" >/dev/null
cmake --build build --parallel 2 --target install >/dev/null
