from ledger.admin import books, schedules, staff_log  # noqa: F401
