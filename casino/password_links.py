"""New players at the cage, who choose their own password through a link that works once."""

from django.contrib.auth.hashers import make_password
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.db import transaction
from django.urls import reverse

from casino.models import User
from casino.users import create_user
from ledger import staff_log
from ledger.people import Person
from ledger.refusals import NotApplicable

#: A token is signed over the stored password, so any change to that ends it.
_tokens = PasswordResetTokenGenerator()


def awaits_password(user: User) -> bool:
    """A link for anybody else would let a cashier into their wallet, their cards or their role."""
    return user.is_active and not (user.has_usable_password() or user.is_staff or user.is_superuser)


def is_live(user: User, token: str) -> bool:
    return awaits_password(user) and _tokens.check_token(user, token)


@transaction.atomic
def create_player(*, cashier: Person, username: str) -> tuple[User, str]:
    """The player, and their link's path. Raises `ValidationError`."""
    player = create_user(username=username, password_hash=make_password(None))
    staff_log.record(cashier, "create_user", user=player)
    return player, _path(player)


@transaction.atomic
def renew_link(*, cashier: Person, player_id: int) -> str:
    """A new link's path. Earlier links stop working."""
    player = _lock(player_id)
    if not awaits_password(player):
        raise NotApplicable("A link is only for an active player who has not yet chosen a password.")
    # An unusable password is a fresh random string each time.
    player.set_unusable_password()
    player.save(update_fields=["password"])
    staff_log.record(cashier, "password_link", user=player)
    return _path(player)


@transaction.atomic
def use_link(*, player_id: int, token: str, password_hash: str) -> None:
    player = _lock(player_id)
    if not is_live(player, token):
        raise NotApplicable("This link has expired or has been used.")
    player.password = password_hash
    player.save(update_fields=["password"])


def _lock(player_id: int) -> User:
    return User.objects.select_for_update(no_key=True).get(pk=player_id)


def _path(player: User) -> str:
    return reverse("welcome", args=[player.pk, _tokens.make_token(player)])
