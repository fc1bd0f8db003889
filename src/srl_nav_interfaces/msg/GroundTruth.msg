# The true pose in the home frame, for rewards, scoring and the ground-truth baseline alone.
# The stamp is that of the scan taken there.
std_msgs/Header header
geometry_msgs/Pose pose
bool crashed
