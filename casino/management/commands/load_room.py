from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from casino import startup
from casino.room_file import RoomFileError, read_room
from casino.room_loading import load_room


class Command(BaseCommand):
    help = "Migrate, then apply a room file, all or nothing. Loading it again changes nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")

    def handle(self, *, file: Path, **options: Any) -> None:
        try:
            room = read_room(file)
            startup.migrate()
            passwords = load_room(room)
        except RoomFileError as error:
            raise CommandError(f"{file}: {error}") from None
        self.stdout.write(
            f"Loaded. Schedules: {len(room.schedules)}, tables: {len(room.tables)}, users: {len(room.users)}."
        )
        for name, password in passwords.items():
            self.stdout.write(f"Password for {name}: {password}")
