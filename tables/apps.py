from django.apps import AppConfig

from tables.games.registry import GAMES


class TablesConfig(AppConfig):
    name = "tables"

    def ready(self) -> None:
        from ledger import reports

        reports.KNOWN_GAMES.update(GAMES)
