# What the robot perceived at one moment. The stamp is the scan's, on the robot's clock, and the frame
# is the robot's base, as its odometry names it.
std_msgs/Header header
# 24 rows of 32 RGB pixels; black where there is no camera.
uint8[2304] image
# Ranges in metres. Beam 0 is straight ahead, and they run counter-clockwise. 5.0 is open space.
float32[40] scan
# The whole scan, de-skewed, in the robot's frame: x, y and a flag for each ray, which is 1 if it ends on a
# surface and 0 if it is clear that far. A direction with no ray is unknown.
float32[] rays
# x, y and yaw by wheel odometry.
float32[3] odom
string odom_frame
# A few times a second, and otherwise empty: the lower part of the camera's frame, in 56 rows of 64 RGB
# pixels, and the odometry when it was taken.
uint8[] floor
float32[3] floor_odom
