"""Steps, episodes and goals."""
