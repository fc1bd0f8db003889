"""The generated scenes in which the default recipe's Q-network learns to drive."""
