"""Breaking a running room on purpose, and checking what is left. `make faults` runs it."""
