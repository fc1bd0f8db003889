# The step clock. It is repeated while the step lasts, and the policy stops if it falls silent.
# The stamp is that of the observation at which the step begins.
std_msgs/Header header

uint8 IDLE=0
uint8 EXPLORE=1
uint8 DRIVE=2
uint8 mode

# Counts up over all episodes.
uint64 step
uint64 episode
# When the robot was last put down somewhere.
builtin_interfaces/Time placed_at
# x and y in the home frame.
float32[2] goal
# The yaw to end with, if one was asked.
float32[<=1] heading
# The model whose encoder and Q-network serve this step.
string model_id
# While idle: the policy is to send a stop, whose echo shows that commands reach the guard.
bool probe
