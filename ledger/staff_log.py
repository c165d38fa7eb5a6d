"""The append-only log of what staff do. A service writes its line in the transaction that does the work."""

from ledger.models import StaffAction
from ledger.people import Person
from ledger.refusals import BadInput


def record(
    actor: Person | None,
    action: str,
    *,
    table: str = "",
    user: Person | None = None,
    detail: str = "",
    reason: str = "",
) -> None:
    StaffAction.objects.create(
        actor_id=actor.pk if actor else None,
        action=action,
        table=table,
        user_id=user.pk if user else None,
        detail=detail,
        reason=reason.strip(),
    )


def require_reason(reason: str) -> None:
    if not reason.strip():
        raise BadInput("Give a reason.", attr="reason", code="required")
