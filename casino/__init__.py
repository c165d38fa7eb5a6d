"""The site: settings, users and roles, room files, and the processes that serve it."""
