"""Double DQN, the inputs that it acts on, and exploration."""
