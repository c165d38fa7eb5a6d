"""The rules of the games, in plain Python: no clock, no I/O, no chance but the seeded shuffle."""
