# ros_gz_bridge's topics. The simulator node reads them, adds noise, and publishes a TurtleBot3's own.
- {gz_topic_name: /scan, ros_topic_name: gazebo/scan, direction: GZ_TO_ROS,
   gz_type_name: ignition.msgs.LaserScan, ros_type_name: sensor_msgs/msg/LaserScan}
- {gz_topic_name: /image, ros_topic_name: gazebo/image, direction: GZ_TO_ROS,
   gz_type_name: ignition.msgs.Image, ros_type_name: sensor_msgs/msg/Image}
- {gz_topic_name: /odom, ros_topic_name: gazebo/odom, direction: GZ_TO_ROS,
   gz_type_name: ignition.msgs.Odometry, ros_type_name: nav_msgs/msg/Odometry}
- {gz_topic_name: /true_pose, ros_topic_name: gazebo/true_pose, direction: GZ_TO_ROS,
   gz_type_name: ignition.msgs.Odometry, ros_type_name: nav_msgs/msg/Odometry}
- {gz_topic_name: /clock, ros_topic_name: gazebo/clock, direction: GZ_TO_ROS,
   gz_type_name: ignition.msgs.Clock, ros_type_name: rosgraph_msgs/msg/Clock}
- {gz_topic_name: /cmd_vel, ros_topic_name: gazebo/cmd_vel, direction: ROS_TO_GZ,
   gz_type_name: ignition.msgs.Twist, ros_type_name: geometry_msgs/msg/Twist}
