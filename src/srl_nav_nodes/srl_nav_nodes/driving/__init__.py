"""The encoder and the policy."""
