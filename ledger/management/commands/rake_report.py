import json
import sys
from argparse import ArgumentParser, ArgumentTypeError
from datetime import date
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ledger.exports import as_csv, as_xlsx
from ledger.refusals import Refusal
from ledger.reports import GROUPINGS, RAKE_COLUMNS, Report, rake_report


def gaming_date(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not a date such as 2026-01-31") from None


class Command(BaseCommand):
    help = "Report the rake taken over a range of gaming days."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--from", dest="first", type=gaming_date, metavar="D", help="first day (today)")
        parser.add_argument("--to", dest="last", type=gaming_date, metavar="D", help="last day (today)")
        parser.add_argument("--by", choices=list(GROUPINGS), default="day")
        parser.add_argument("--format", choices=["table", "csv", "json", "xlsx"], default="table")

    def handle(self, *, first: date | None, last: date | None, by: str, format: str, **options: Any) -> None:
        try:
            report = rake_report(first=first, last=last, by=by)
        except Refusal as refusal:
            raise CommandError(refusal.detail) from None
        if format == "json":
            self.stdout.write(json.dumps(report, indent=2))
        elif format == "csv":
            self.stdout.write(as_csv(RAKE_COLUMNS, report["rows"]).decode(), ending="")
        elif format == "xlsx":
            if sys.stdout.isatty():
                raise CommandError("A workbook is not for a terminal: add > rake.xlsx")
            sys.stdout.buffer.write(as_xlsx(RAKE_COLUMNS, report["rows"]))
        else:
            self._print_table(report)

    def _print_table(self, report: Report) -> None:
        table = Table(show_footer=True)
        table.add_column(report["by"].capitalize(), footer="Total", overflow="fold")
        for name in RAKE_COLUMNS[1:]:
            table.add_column(name.capitalize(), f"{report['totals'][name]:,}", justify="right", no_wrap=True)
        for row in report["rows"]:
            table.add_row(Text(row["key"] or "(none)"), *(f"{row[name]:,}" for name in RAKE_COLUMNS[1:]))
        console = Console(highlight=False)
        with console.capture() as drawn:
            console.print(f"Rake from {report['from']} to {report['to']}", table)
        self.stdout.write(drawn.get(), ending="")
