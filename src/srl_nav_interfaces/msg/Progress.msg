# How far the learner has come.
uint64 steps
# The episode that a restarted supervisor should begin with.
uint64 next_episode
# The newest model that it has announced; empty until there is one.
string model_id
