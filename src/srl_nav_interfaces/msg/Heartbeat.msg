# Sent several times a second by every node, in every lifecycle state.
string node
# Differs after a restart.
uint64 instance
# A lifecycle_msgs/State id.
uint8 state
# The models that the node has loaded and warmed up, oldest first.
string[] models
# The last thing that went wrong; empty if nothing has.
string fault
# The graph's work is over, and the manager should shut it down.
bool finished
# From the guard: the emergency stop or a joystick has the robot, or it is stuck.
bool held
