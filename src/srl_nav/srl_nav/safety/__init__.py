"""The guard's rules. They need NumPy alone."""
