# The end of an episode, or of a drive to a goal. The stamp is that of its last observation.
std_msgs/Header header
uint64 episode
uint64 steps
float64 total_reward
# x and y in the home frame.
float32[2] goal

# Judged by the true pose, in a simulator.
string SUCCESS=success
string CRASH=crash
string TIMEOUT=timeout
string FALSE_ARRIVAL=false_arrival
string MISSED=missed
# The end of an exploring drive.
string MAPPED=mapped
# Judged by the learned pose, for a goal from a user.
string ARRIVED=arrived
string GAVE_UP=gave_up
string REFUSED=refused
# Cut short by a new goal, a stop or a restart.
string CANCELLED=cancelled
string outcome
string reason
