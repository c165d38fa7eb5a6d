"""Reading a room file: TOML with `[schedules.NAME]`, `[tables.SLUG]` and `[users.NAME]`."""

import codecs
import difflib
import json
import re
import tomllib
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from casino.models import name_key
from casino.roles import ROLES
from ledger.models import MAX_CHIPS
from ledger.rake import ROUNDINGS
from tables.games.engine import CASH, FREEZEOUT, LIMITS
from tables.games.registry import GAMES
from tables.models.table import OPTIONAL_SETTINGS, PACE_SETTINGS

Entries = dict[str, dict[str, Any]]

KEYS: dict[str, dict[str, type]] = {
    "schedules": {
        "rate_bp": int,
        "rounding": str,
        "caps": dict,
        "min_pot": int,
        "no_bet_no_drop": bool,
        "no_rake_on_chop": bool,
    },
    "tables": {
        **dict.fromkeys(["name", "game", "format", "schedule"], str),
        **dict.fromkeys(["seats", *OPTIONAL_SETTINGS, *PACE_SETTINGS], int),
        "limit": str,
    },
    "users": {"password": str, "chips": int, "roles": list, "bot": bool},
}
REQUIRED = {"schedules": ["rate_bp"], "tables": ["game", "seats", "schedule"], "users": []}
CHOICES = {
    "rounding": list(ROUNDINGS),
    "game": list(GAMES),
    "format": [CASH, FREEZEOUT],
    "limit": list(LIMITS),
}
EXPECTED = {
    int: "a whole number, without quotes",
    str: "text in quotes",
    bool: "true or false",
    list: 'a list such as ["dealer"]',
    dict: "a table such as { 2 = 15, 4 = 30 }",
}


class RoomFileError(Exception):
    @classmethod
    def at(cls, *path: str, problem: str) -> "RoomFileError":
        """
        >>> print(RoomFileError.at("users", "zoë", "chips", problem="Too many."))
        users."zoë".chips: Too many.
        """
        keys = [
            key if re.fullmatch("[A-Za-z0-9_-]+", key) else json.dumps(key, ensure_ascii=False)
            for key in path
        ]
        return cls(f"{'.'.join(keys)}: {problem}")


@dataclass(frozen=True)
class Room:
    schedules: Entries
    tables: Entries
    users: Entries


def read_room(path: Path) -> Room:
    """Check the file's keys and types. The services check the values as they are applied."""
    document = _parse(path)
    for section, entries in document.items():
        _require_known(section, KEYS, path=[])
        if not isinstance(entries, dict):
            raise RoomFileError.at(section, problem=f"Write each one as [{section}.NAME].")
        for name, entry in entries.items():
            _check_entry(section, name, entry)
    room = Room(**{section: document.get(section, {}) for section in KEYS})
    _check_users(room.users)
    return room


def _parse(path: Path) -> dict[str, Any]:
    try:
        raw = path.read_bytes()
        is_utf16 = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = re.sub("\r\n?", "\n", raw.decode("utf-16" if is_utf16 else "utf-8-sig"))
        if not text.strip():
            raise RoomFileError("The file is empty.")
        if "\0" in text:
            raise RoomFileError("It holds null bytes, as other encodings do. Save the file as UTF-8.")
        return tomllib.loads(text)
    except OSError as error:
        raise RoomFileError(f"Cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = raw[: error.start].count(b"\n") + 1
        raise RoomFileError(f"Line {line} is not UTF-8. Save the file as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise RoomFileError(f"Not valid TOML: {error}{_pasting_hint(text, str(error))}") from None


def _pasting_hint(text: str, error: str) -> str:
    """Pasted text brings fences, and characters that cannot be seen or only look like TOML's.

    The line itself is never quoted, since it may hold a password.
    """
    if place := re.search(r"line (\d+), column (\d+)\)$", error):
        line, column = map(int, place.groups())
        rest = text.split("\n")[line - 1][column - 1 :]
        if rest.startswith("```"):
            return f". Line {line} is a Markdown code fence. Remove it."
        found = rest[:1]
        if not (found.isascii() and found.isprintable()):
            return f". Line {line} holds U+{ord(found):04X}, {unicodedata.name(found, 'unprintable')}."
    return ""


def _require_known(key: str, known: Iterable[str], path: list[str]) -> None:
    if key not in known:
        near = difflib.get_close_matches(key.lower(), list(known), n=1)
        hint = f"Did you mean {near[0]}?" if near else f"The keys here are {', '.join(known)}."
        raise RoomFileError.at(*path, key, problem=f"Unknown key. {hint}")


def _check_entry(section: str, name: str, entry: Any) -> None:
    if not isinstance(entry, dict):
        raise RoomFileError.at(
            section, name, problem=f"Settings go under a heading such as [{section}.NAME]."
        )
    for key, value in entry.items():
        _require_known(key, KEYS[section], path=[section, name])
        if type(value) is not KEYS[section][key]:
            raise RoomFileError.at(section, name, key, problem=f"Must be {EXPECTED[KEYS[section][key]]}.")
        if isinstance(value, str) and (not value or "\0" in value):
            raise RoomFileError.at(section, name, key, problem="Cannot be empty, or hold a null character.")
        if key in CHOICES and value not in CHOICES[key]:
            problem = f"Must be one of {', '.join(CHOICES[key])}. It is {value!a}."
            raise RoomFileError.at(section, name, key, problem=problem)
    for key in REQUIRED[section]:
        if key not in entry:
            raise RoomFileError.at(section, name, key, problem="This setting is required.")


def _check_users(users: Entries) -> None:
    seen: dict[str, str] = {}
    for name, user in users.items():
        if (first := seen.setdefault(name_key(name), name)) != name:
            raise RoomFileError.at("users", name, problem=f"Differs from {first} only by case.")
        if not 0 <= user.get("chips", 0) <= MAX_CHIPS:
            raise RoomFileError.at("users", name, "chips", problem=f"Must be from 0 to {MAX_CHIPS}.")
        for role in user.get("roles", []):
            if not isinstance(role, str) or role not in ROLES:
                raise RoomFileError.at(
                    "users", name, "roles", problem=f"{role!r} is not one of {', '.join(ROLES)}."
                )
