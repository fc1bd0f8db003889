cmake_minimum_required(VERSION 3.8)
project(srl_nav_interfaces)

find_package(ament_cmake REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(std_msgs REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME}
  action/FollowWaypoints.action
  action/NavigateThroughPoses.action
  action/NavigateToPose.action
  msg/Action.msg
  msg/Episode.msg
  msg/GroundTruth.msg
  msg/Heartbeat.msg
  msg/Model.msg
  msg/Observation.msg
  msg/Progress.msg
  msg/State.msg
  msg/Step.msg
  msg/Transition.msg
  srv/LoadModel.srv
  srv/Reset.srv
  srv/SaveModel.srv
  srv/SetGoal.srv
  DEPENDENCIES builtin_interfaces geometry_msgs std_msgs
)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
