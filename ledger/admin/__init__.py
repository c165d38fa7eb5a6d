from ledger.admin import books, schedules  # noqa: F401
