"""Applying a room file, all or nothing."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError
from django.db import transaction

from casino.models import User, name_key
from casino.roles import set_roles
from casino.room_file import KEYS, Room, RoomFileError
from casino.users import create_user
from ledger import staff_log
from ledger.models import Schedule
from ledger.refusals import Refusal
from ledger.schedules import set_schedule
from tables.games.registry import GAMES
from tables.models import Profile, Table
from tables.services.setup import set_table

REASON = "Room file"


def load_room(room: Room) -> dict[str, str]:
    """Make the room match the file, and leave alone what it does not mention.

    Gives the passwords that it made up, by username.
    """
    known = set(User.objects.values_list("name_key", flat=True))
    new = {name: user for name, user in room.users.items() if name_key(name) not in known}
    made_up = {name: secrets.token_hex(10) for name, user in new.items() if "password" not in user}
    # Hashed first, since a running room waits while the transaction is open.
    hashes = {name: make_password(user.get("password") or made_up[name]) for name, user in new.items()}

    with transaction.atomic():
        for name, settings in sorted(room.schedules.items()):
            with blamed_on("schedules", name):
                set_schedule(name=name, reason=REASON, **settings)
        for slug, settings in sorted(room.tables.items()):
            with blamed_on("tables", slug):
                set_table(wanted=_table(slug, settings), reason=REASON)
        # New users last: their opening chips lock the cage, which comes after any player's lock.
        for name, settings in sorted(room.users.items(), key=lambda user: user[0] in new):
            with blamed_on("users", name):
                _set_user(name, settings, hashes.get(name))
    return made_up


def _table(slug: str, settings: dict[str, Any]) -> Table:
    schedule = Schedule.objects.filter(name=settings["schedule"]).first()
    if schedule is None:
        raise ValidationError({"schedule": f"There is no schedule called {settings['schedule']!r}."})
    return unsaved_table(slug, settings | {"schedule": schedule})


def unsaved_table(slug: str, settings: dict[str, Any]) -> Table:
    return Table(slug=slug, **{"name": slug, "format": GAMES[settings["game"]].formats[0], **settings})


def _set_user(name: str, settings: dict[str, Any], password_hash: str | None) -> None:
    if password_hash:
        chips = settings.get("chips", 0)
        user = create_user(username=name, password_hash=password_hash, chips=chips)
        staff_log.record(None, "create_user", user=user, detail=f"{chips} opening chips", reason=REASON)
    else:
        user = User.objects.get_by_natural_key(name)
    set_roles(user, settings.get("roles", []), reason=REASON)
    profile, _ = Profile.objects.get_or_create(player=user)
    if profile.is_bot != settings.get("bot", False):
        profile.is_bot = not profile.is_bot
        profile.save(update_fields=["is_bot"])
        staff_log.record(None, "set_bot", user=user, detail=f"bot: {profile.is_bot}", reason=REASON)


@contextmanager
def blamed_on(section: str, name: str) -> Iterator[None]:
    try:
        yield
    except ValidationError as invalid:
        key, problems = next(iter(invalid.message_dict.items()))
        keys = [key] if key in KEYS[section] else []
        raise RoomFileError.at(section, name, *keys, problem=problems[0]) from None
    except Refusal as refusal:
        keys = ["chips"] if section == "users" else []
        raise RoomFileError.at(section, name, *keys, problem=refusal.detail) from None
