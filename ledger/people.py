"""Users, for apps that know the user model only through `AUTH_USER_MODEL`."""

from typing import TypeAlias

from django.contrib.auth import get_user_model
from django.contrib.auth.models import AbstractUser

Person: TypeAlias = AbstractUser


def lock_player(player_id: int) -> None:
    """Make other requests about this player wait. It comes after a table's lock, and before any posting."""
    get_user_model().objects.select_for_update(no_key=True).values_list("pk").get(pk=player_id)


def is_staff_now(player_id: int) -> bool:
    """Lock the player and look again, since a role may have been given after their request was let in."""
    users = get_user_model().objects.select_for_update(no_key=True)
    return any(users.values_list("is_staff", "is_superuser").get(pk=player_id))
