# What the policy acts on. The stamp is that of the observation behind it.
std_msgs/Header header
# The model that made it. Empty, with no values, until there is one.
string model_id
# The Step.placed_at that the encoder knew of, so that no state from before a teleport is used.
builtin_interfaces/Time placed_at
float32[] values
# As in Observation.
float32[40] scan
float32[3] odom
# Why the values must not be driven on; empty when they may be.
string trouble
# Turning on the spot to look around is unsafe, or will not help.
bool blind
