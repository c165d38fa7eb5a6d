"""The ledger's tables. `guards.py` has the triggers that make their rows final."""

from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator
from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from ledger.rake import BASIS_POINTS, MAX_RATE_BP, ROUNDINGS, RakeTerms

#: Bounds every amount and balance, well inside both a 64-bit column and a JSON number.
MAX_CHIPS = 10**15


class AccountKind(models.TextChoices):
    WALLET = "wallet"
    STACK = "stack"
    POT = "pot"
    RAKE = "rake"
    CAGE = "cage"
    EXPENSES = "expenses"


#: Chips enter the room from these, so they alone may go below zero.
HOUSE_KINDS = (AccountKind.CAGE, AccountKind.EXPENSES)


class Account(models.Model):
    kind = models.CharField(max_length=16, choices=AccountKind)
    player = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="accounts")
    table = models.CharField(max_length=50, blank=True)
    balance = models.BigIntegerField(default=0)

    class Meta:
        default_permissions = ("view",)
        constraints = [
            models.CheckConstraint(
                name="account_not_overdrawn", condition=Q(balance__gte=0) | Q(kind__in=HOUSE_KINDS)
            ),
            models.CheckConstraint(
                name="account_bounded", condition=Q(balance__range=(-MAX_CHIPS, MAX_CHIPS))
            ),
            models.UniqueConstraint(name="one_wallet_each", fields=["player"], condition=Q(kind="wallet")),
            models.UniqueConstraint(
                name="one_account_of_a_kind", fields=["kind", "table"], condition=Q(player__isnull=True)
            ),
        ]

    def __str__(self) -> str:
        owners = [name for name in (self.player and self.player.get_username(), self.table) if name]
        return f"{self.kind}: {' at '.join(owners)}" if owners else self.kind


class TransactionKind(models.TextChoices):
    OPENING = "opening", "Opening chips"
    DEPOSIT = "deposit"
    WITHDRAWAL = "withdrawal"
    BUY_IN = "buy_in", "Buy-in"
    TOP_UP = "top_up", "Top-up"
    CASH_OUT = "cash_out", "Cash-out"
    STAKE = "stake"
    SETTLEMENT = "settlement"
    VOID = "void"
    ADJUSTMENT = "adjustment"
    REFUND = "refund", "Rake refund"
    RAKEBACK = "rakeback"


class Transaction(models.Model):
    kind = models.CharField(max_length=16, choices=TransactionKind)
    #: Null when the house's clock or a room file acted.
    actor = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    #: What it was for, such as `round:17`. Opaque here.
    reference = models.CharField(max_length=64, blank=True, db_index=True)
    gaming_day = models.DateField(db_index=True)
    at = models.DateTimeField()

    class Meta:
        default_permissions = ("view",)
        permissions = [
            ("run_cage", "Can take deposits and pay withdrawals"),
            ("correct_books", "Can adjust a wallet and refund rake"),
        ]

    def __str__(self) -> str:
        return f"Transaction {self.pk}"


class Transfer(models.Model):
    """A debit and its credit in one row, so that there is no such thing as half of one.

    Inserting the row is what moves the two balances.
    """

    transaction = models.ForeignKey(Transaction, models.PROTECT, related_name="transfers")
    source = models.ForeignKey(Account, models.PROTECT, related_name="debits", db_index=False)
    target = models.ForeignKey(Account, models.PROTECT, related_name="credits", db_index=False)
    amount = models.BigIntegerField()
    source_balance = models.BigIntegerField(help_text="After the transfer.")
    target_balance = models.BigIntegerField(help_text="After the transfer.")

    class Meta:
        default_permissions = ("view",)
        ordering = ["id"]
        indexes = [
            models.Index(name="transfer_by_source", fields=["source", "id"]),
            models.Index(name="transfer_by_target", fields=["target", "id"]),
        ]
        constraints = [
            models.CheckConstraint(name="transfer_bounded", condition=Q(amount__range=(1, MAX_CHIPS))),
            models.CheckConstraint(name="transfer_has_two_sides", condition=~Q(source=F("target"))),
        ]

    def __str__(self) -> str:
        return f"Transfer {self.pk}"


class Schedule(models.Model):
    """A named way of raking. Its newest version is the one in force."""

    name = models.SlugField(unique=True)

    class Meta:
        default_permissions = ("view", "add", "change")
        ordering = ["name"]
        verbose_name = "rake schedule"

    def __str__(self) -> str:
        return self.name

    def in_force(self) -> "ScheduleVersion":
        return self.versions.latest("number")


def validate_caps(caps: Any) -> None:
    if not isinstance(caps, dict):
        raise ValidationError("Give a cap for each number of players.")
    for players, cap in caps.items():
        if players not in [str(count) for count in range(2, 100)]:
            raise ValidationError(
                "%(players)r is not a number of players from 2 to 99.", params={"players": players}
            )
        if type(cap) is not int or not 0 <= cap <= MAX_CHIPS:
            raise ValidationError(
                f"The cap for {players} players must be a whole number of chips, 0 or more."
            )
    if caps and "2" not in caps:
        raise ValidationError("There must be a cap for 2 players.")


class ScheduleVersion(models.Model):
    schedule = models.ForeignKey(Schedule, models.PROTECT, related_name="versions")
    number = models.PositiveIntegerField("version")
    at = models.DateTimeField("in force from", default=timezone.now)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")

    rate_bp = models.PositiveSmallIntegerField(
        "rate (basis points)",
        validators=[MaxValueValidator(MAX_RATE_BP)],
        help_text="Hundredths of a percent: 500 is 5%.",
    )
    rounding = models.CharField(
        max_length=16, choices=[(name, name.replace("_", " ")) for name in ROUNDINGS], default="down"
    )
    caps = models.JSONField(
        default=dict,
        blank=True,
        validators=[validate_caps],
        help_text="Most rake per round, by players dealt in.",
    )
    min_pot = models.PositiveBigIntegerField(
        default=0, validators=[MaxValueValidator(MAX_CHIPS)], help_text="No rake when the pots total less."
    )
    no_bet_no_drop = models.BooleanField(default=False, help_text="No rake when the pots hold only antes.")
    no_rake_on_chop = models.BooleanField(
        default=False, help_text="No rake when everyone would get back exactly their stake."
    )

    class Meta:
        default_permissions = ("view",)
        constraints = [
            models.UniqueConstraint(name="schedule_versions_differ", fields=["schedule", "number"]),
            models.CheckConstraint(name="schedule_rate_bounded", condition=Q(rate_bp__lte=MAX_RATE_BP)),
        ]

    def __str__(self) -> str:
        return f"{self.schedule} v{self.number}"

    @property
    def terms(self) -> RakeTerms:
        caps = dict(sorted((int(players), cap) for players, cap in self.caps.items()))
        return RakeTerms(
            self.rate_bp, self.rounding, caps, self.min_pot, self.no_bet_no_drop, self.no_rake_on_chop
        )


class Settlement(models.Model):
    """The pots of one round as they were paid, with all that is needed to work them out again."""

    transaction = models.OneToOneField(Transaction, models.PROTECT, related_name="settlement")
    gaming_day = models.DateField(db_index=True)
    table = models.CharField(max_length=50)
    game = models.CharField(max_length=32)
    round = models.BigIntegerField(unique=True)
    dealer = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    schedule_version = models.ForeignKey(ScheduleVersion, models.PROTECT, related_name="+")
    ante = models.PositiveBigIntegerField()
    chips = models.PositiveBigIntegerField(help_text="In the pots, before rake.")
    rake = models.PositiveBigIntegerField()
    #: `amount`, `rake`, `eligible` and `winners` of each, the main pot first.
    pots = models.JSONField()

    class Meta:
        default_permissions = ("view",)
        permissions = [("view_reports", "Can read the rake reports and the trial balance")]
        verbose_name = "settled pot"

    def __str__(self) -> str:
        return f"Settlement of round {self.round}"


class Share(models.Model):
    """One player's part in a settlement."""

    settlement = models.ForeignKey(Settlement, models.PROTECT, related_name="shares", db_index=False)
    #: In turn order, from 0. Odd chips depend on it.
    position = models.PositiveSmallIntegerField()
    seat = models.PositiveSmallIntegerField()
    player = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    stack = models.ForeignKey(Account, models.PROTECT, related_name="+", db_index=False)
    rank = models.SmallIntegerField(null=True)
    staked = models.PositiveBigIntegerField()
    returned = models.PositiveBigIntegerField()
    won = models.PositiveBigIntegerField()
    rake = models.PositiveBigIntegerField()

    class Meta:
        default_permissions = ("view",)
        ordering = ["seat"]
        constraints = [models.UniqueConstraint(name="one_share_a_seat", fields=["settlement", "seat"])]

    def __str__(self) -> str:
        return f"Seat {self.seat}"


class Refund(models.Model):
    """A settlement's rake, given back to its players out of expenses."""

    settlement = models.OneToOneField(Settlement, models.PROTECT, related_name="refund")
    transaction = models.OneToOneField(Transaction, models.PROTECT, related_name="refund")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Refund {self.pk}"


class StaffAction(models.Model):
    """One line of the staff log: who did what, when and why."""

    at = models.DateTimeField(default=timezone.now)
    #: Null for a command run in the shell.
    actor = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    action = models.CharField(max_length=32)
    table = models.CharField(max_length=50, blank=True)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", verbose_name="concerning"
    )
    detail = models.TextField(blank=True)
    reason = models.TextField(blank=True)

    class Meta:
        default_permissions = ("view",)
        verbose_name = "staff log entry"
        verbose_name_plural = "staff log"

    def __str__(self) -> str:
        return f"Log entry {self.pk}"


class Limit(models.Model):
    """A limit as a player asked for it. Their newest row of a kind and period is the one that counts."""

    class Kind(models.TextChoices):
        DEPOSITS = "deposits", "deposits"
        BUY_INS = "buy_ins", "net buy-ins"

    class Period(models.TextChoices):
        DAY = "day"
        WEEK = "week"
        MONTH = "month"

    player = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=16, choices=Kind)
    period = models.CharField(max_length=16, choices=Period)
    asked_at = models.DateTimeField()
    starts_at = models.DateTimeField()
    #: What holds from `starts_at`, and what holds until then. Null is no limit.
    amount = models.PositiveBigIntegerField(null=True)
    amount_before = models.PositiveBigIntegerField(null=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Limit {self.pk}"


class Exclusion(models.Model):
    """A time for which a player has shut themselves out. Rows are only added, so none is cut short."""

    class Kind(models.TextChoices):
        BREAK = "break", "On a break"
        SELF_EXCLUSION = "self_exclusion", "Self-excluded"

    player = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=16, choices=Kind)
    started_at = models.DateTimeField()
    #: Null is for good.
    ends_at = models.DateTimeField(null=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        end = f"until {timezone.localtime(self.ends_at):%Y-%m-%d %H:%M %Z}" if self.ends_at else "for good"
        return f"{self.get_kind_display()} {end}"


class IdempotencyRecord(models.Model):
    caller = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+", db_index=False)
    key = models.CharField(max_length=255)
    #: A keyed hash: a plain one of a few laid cards could be undone by trying them all.
    fingerprint = models.CharField(max_length=64)
    #: The id of what the request made, if its answer needs one.
    result = models.BigIntegerField(null=True)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(name="idempotency_key_once", fields=["caller", "key"])]

    def __str__(self) -> str:
        return f"Idempotency record {self.pk}"


class Seal(models.Model):
    """A link of the hash chain, covering the records since the seal before. Ids run from 1 without gaps."""

    at = models.DateTimeField()
    last_transaction = models.BigIntegerField()
    last_schedule_version = models.BigIntegerField()
    #: No later transaction falls in this day or before it, so a kept head fixes whole days.
    cut_off = models.DateField(null=True)
    hash = models.CharField(max_length=64, unique=True)
    #: The first bytes of the chain's hash after each record. They prove nothing, but show where it broke.
    trail = models.BinaryField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Seal {self.pk}"


class Cutoff(models.Model):
    """From the moment this row exists, no posting falls in `day` or before it."""

    day = models.DateField(unique=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Cut-off of {self.day}"


class ClosedDay(models.Model):
    """A gaming day that is cut off, sealed and rolled up. There are no gaps between closed days."""

    day = models.DateField(unique=True)
    started_at = models.DateTimeField()
    ended_at = models.DateTimeField()
    closed_at = models.DateTimeField()
    head = models.CharField(
        "chain's head", max_length=64, help_text="It covers every posting of this day and those before."
    )

    class Meta:
        default_permissions = ("view",)

    def __str__(self) -> str:
        return self.day.isoformat()


class RakeRollup(models.Model):
    day = models.DateField(db_index=True)
    table = models.CharField(max_length=50)
    game = models.CharField(max_length=32)
    dealer = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False
    )
    rounds = models.BigIntegerField()
    pots = models.BigIntegerField()
    rake = models.BigIntegerField()
    capped = models.BigIntegerField(help_text="Rounds whose rake reached its cap.")
    unraked = models.BigIntegerField(help_text="Rounds that paid no rake.")
    refunded = models.BigIntegerField(help_text="Rake given back on this day, whenever it was taken.")

    class Meta:
        abstract = True
        default_permissions = ()


class TableRollup(RakeRollup):
    """A closed day's rounds at one table under one dealer."""

    def __str__(self) -> str:
        return f"{self.table} on {self.day}"


class PlayerRollup(RakeRollup):
    """One player's part in a `TableRollup`: the rounds they were in, and their own chips."""

    player = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")

    class Meta(RakeRollup.Meta):
        indexes = [models.Index(name="player_rollup_by_table", fields=["day", "table"])]

    def __str__(self) -> str:
        return f"{self.player} at {self.table} on {self.day}"


class BookRollup(models.Model):
    """What one kind of transaction took from (debit) and gave to (credit) one kind of account in a day."""

    day = models.DateField(db_index=True)
    account_kind = models.CharField(max_length=16)
    transaction_kind = models.CharField(max_length=16)
    debit = models.BigIntegerField()
    credit = models.BigIntegerField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.transaction_kind} in {self.account_kind} on {self.day}"


class Verification(models.Model):
    """The run of `casino verify` that follows a day's close."""

    day = models.DateField("after the close of", unique=True)
    started_at = models.DateTimeField()
    #: A run that has not finished by then has died, and is started again. A live one keeps moving it on.
    leased_until = models.DateTimeField()
    finished_at = models.DateTimeField(null=True)
    sound = models.BooleanField(null=True)
    report = models.TextField(blank=True)

    class Meta:
        default_permissions = ("view",)

    def __str__(self) -> str:
        return f"Verification after {self.day}"


class RakebackRate(models.Model):
    """The part of their rake that a player gets back. It applies to every day not yet paid."""

    player = models.OneToOneField(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    rate_bp = models.PositiveSmallIntegerField()

    class Meta:
        default_permissions = ()
        permissions = [("pay_rakeback", "Can set and pay rakeback")]
        constraints = [
            models.CheckConstraint(name="rakeback_rate_bounded", condition=Q(rate_bp__lte=BASIS_POINTS))
        ]

    def __str__(self) -> str:
        return f"Rakeback rate of {self.player}"


class Rakeback(models.Model):
    """Says that a player's rakeback for a closed day has been paid. Its entries hold the chips."""

    player = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    day = models.DateField()
    rate_bp = models.PositiveSmallIntegerField()

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(name="rakeback_paid_once", fields=["day", "player"])]

    def __str__(self) -> str:
        return f"Rakeback of {self.player} for {self.day}"


class RakebackEntry(models.Model):
    """The part of a `Rakeback` that is charged to one table and dealer."""

    rakeback = models.ForeignKey(Rakeback, models.PROTECT, related_name="entries")
    transaction = models.ForeignKey(Transaction, models.PROTECT, related_name="+")
    day = models.DateField(db_index=True, help_text="The transaction's gaming day.")
    table = models.CharField(max_length=50)
    game = models.CharField(max_length=32)
    dealer = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False
    )
    amount = models.BigIntegerField(help_text="Negative when a refund took it back.")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Rakeback entry {self.pk}"
