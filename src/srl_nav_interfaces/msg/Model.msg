# A matched encoder and Q-network. They take over together, at the first Step that names the id.
string id
# The content of a model.npz.
uint8[] content
