"""A room with bots in it, to look at and play in."""
