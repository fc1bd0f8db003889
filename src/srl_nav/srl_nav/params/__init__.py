"""The one parameter schema, shared by the CLI and the nodes."""
