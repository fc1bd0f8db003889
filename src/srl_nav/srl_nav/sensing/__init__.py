"""From a raw image and scan to an observation: the one path that every source takes."""
