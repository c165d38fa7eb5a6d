from itertools import islice
from typing import Any

from django.core.management.base import BaseCommand, CommandError

import ledger.rakeback_verification
import ledger.refund_verification
import ledger.verification
import tables.verification
from casino.startup import database_problem
from ledger.models import Settlement, Transaction
from ledger.snapshot import snapshot

PROBLEMS_PER_CHECK = 20


class Command(BaseCommand):
    help = "Check the books, also beside a running server. Exits 1 if anything is wrong."

    def handle(self, **options: Any) -> None:
        if problem := database_problem():
            raise CommandError(problem)
        failed = 0
        with snapshot():
            for check in (
                *ledger.verification.CHECKS,
                *ledger.refund_verification.CHECKS,
                *ledger.rakeback_verification.CHECKS,
                *tables.verification.CHECKS,
            ):
                problems = list(islice(check(), PROBLEMS_PER_CHECK))
                failed += bool(problems)
                self.stdout.write(f"{'FAIL' if problems else 'ok':<5}{check.__name__.replace('_', ' ')}")
                for problem in problems:
                    self.stdout.write(f"     {problem}")
            checked = (
                f"{Transaction.objects.count():,} transactions, {Settlement.objects.count():,} settlements"
            )
        if failed:
            raise CommandError(f"The books are not sound: {failed} of the checks failed ({checked}).")
        self.stdout.write(f"The books are sound ({checked}).")
