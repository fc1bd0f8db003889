# One finished step.
uint64 step
uint64 episode
uint64 episode_step
Observation observation
Observation next_observation
# x and y in the home frame.
float32[2] goal
# As in Action.index.
int32 action
# The last command that the guard really sent during the step.
geometry_msgs/Twist executed
# Whether that action, and nothing else, was executed for about one step interval.
bool exact
float64 reward
# Empty, or how the episode ended: as Episode.outcome.
string outcome
# x, y and yaw before the step, then after it. Only for the ground-truth baseline, and from `collect`.
float32[] true_poses
