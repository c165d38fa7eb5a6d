from django.conf import settings
from django.db import models


class Waiter(models.Model):
    """A player's place on a table's waiting list."""

    table = models.ForeignKey("Table", models.PROTECT, related_name="waiters", db_index=False)
    player = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    #: The lowest is first in line.
    place = models.BigIntegerField()
    #: Set while a free seat is being held for the player.
    held_until = models.DateTimeField(null=True)

    class Meta:
        default_permissions = ()
        ordering = ["place"]
        constraints = [models.UniqueConstraint(name="one_place_a_player", fields=["table", "player"])]

    def __str__(self) -> str:
        return self.player.get_username()
