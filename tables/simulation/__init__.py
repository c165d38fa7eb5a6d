"""Bots playing a table with the real engines and the real rake, and no database."""
