# What the policy acts on. The stamp is that of the observation behind it.
std_msgs/Header header
# The model that made it. Empty, with no values, until there is one.
string model_id
# The Step.placed_at that the encoder knew of, so that no state from before a teleport is used.
builtin_interfaces/Time placed_at
float32[] values
# As in Observation.
float32[40] scan
float32[] rays
float32[3] odom
string odom_frame
uint8[] floor
float32[3] floor_odom
# Of x, y and yaw, row by row, where the state is a pose.
float64[9] covariance
# Why the values are not sure; empty when they are.
string trouble
# No motion is safe.
bool blind
# A turn on the spot may settle the pose.
bool wants_view
# The map shows nothing that would.
bool hopeless
# Pairs of x and y from which it could be settled, if the values are right.
float32[] lookouts
# Though not sure, they fit well and have no rival.
bool likely
