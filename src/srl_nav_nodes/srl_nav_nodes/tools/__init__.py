"""The live halves of `srl-nav doctor` and `srl-nav swap`."""
