from casino.admin import users  # noqa: F401
