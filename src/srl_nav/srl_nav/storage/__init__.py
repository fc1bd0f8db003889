"""Model files, run folders, checkpoints and their migrations."""
