# The policy's choice for one step. The stamp is the step's.
std_msgs/Header header
uint64 step
# The model of the Q-network, and that of the state that it acted on.
string model_id
string state_model_id
# The action's place in task.speeds and task.turn_rates, or -1 for any other command.
int32 index
geometry_msgs/Twist command
# The navigator's status, or mapped when exploring is over; and its reason.
string status
string reason
# The length of its path to the goal, m; 0 while it has none.
float32 path_left
