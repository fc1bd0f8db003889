"""Metrics and figures. They may see the true pose; nothing here feeds a learner."""
