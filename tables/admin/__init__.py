from tables.admin import history, tables  # noqa: F401
