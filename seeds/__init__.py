"""Room files that ship with the package."""
