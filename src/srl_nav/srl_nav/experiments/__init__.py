"""Studies, speed, and the toy tasks."""
