from ledger.admin import books, days, schedules, staff_log  # noqa: F401
