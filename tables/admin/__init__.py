from tables.admin import history, rounds, tables  # noqa: F401
