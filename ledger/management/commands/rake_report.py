import json
import sys
from argparse import ArgumentParser, ArgumentTypeError
from datetime import date
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ledger.exports import CONTENT_TYPES, Report
from ledger.refusals import Refusal
from ledger.reports import FILTERS, GROUPINGS, HEADINGS, Filters, rake_export, rake_report, shown

#: Enough for any report, so that no figure is ever cut short to fit a terminal.
WIDTH = 400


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
        for name in FILTERS:
            parser.add_argument(f"--{name}", default="", metavar="NAME", help=f"only this {name}")
        parser.add_argument("--format", choices=["table", *CONTENT_TYPES], default="table")
        parser.add_argument("--bom", action="store_true", help="start a CSV with the mark that Excel needs")

    def handle(self, *, first: date | None, last: date | None, by: str, format: str, **options: Any) -> None:
        filters = Filters(**{name: options[name] for name in FILTERS})
        try:
            report = rake_report(first=first, last=last, by=by, filters=filters)
        except Refusal as refusal:
            raise CommandError(refusal.detail) from None
        pieces = rake_export(report).pieces(format, bom=options["bom"])
        if format == "json":
            self.stdout.write(json.dumps(report, indent=2))
        elif format == "csv":
            self.stdout.write(b"".join(pieces).decode(), ending="")
        elif format == "xlsx":
            if sys.stdout.isatty():
                raise CommandError("A workbook is not for a terminal: add > rake.xlsx")
            sys.stdout.buffer.writelines(pieces)
        else:
            self._print_table(report)

    def _print_table(self, report: Report) -> None:
        filters = "".join(f", {name} {value}" for name, value in report["filters"].items())
        self.stdout.write(f"Rake from {report['from']} to {report['to']}{filters}")
        table = Table(
            show_footer=True, box=box.SIMPLE, show_edge=False, pad_edge=False, collapse_padding=True
        )
        table.add_column(report["by"].capitalize(), footer="Total")
        for heading, total in zip(HEADINGS.values(), shown(report["totals"]), strict=True):
            table.add_column(heading, total, justify="right")
        for row in report["rows"]:
            table.add_row(Text(row["key"] or "(none)"), *shown(row))
        console = Console(highlight=False, width=WIDTH)
        with console.capture() as drawn:
            console.print(table)
        self.stdout.write(drawn.get())
        for name, line in report["reconciliation"].items():
            if name == "rake" or any(line.values()):
                self.stdout.write(_reconciled(HEADINGS[name], **line))
        if report["head"]:
            self.stdout.write(f"Head at the close of {report['closed_through']}: {report['head']}")


def _reconciled(heading: str, reported: int, filtered_out: int, posted: int, difference: int) -> str:
    others = f", {filtered_out:,} filtered out" if filtered_out else ""
    verdict = f"OUT BY {difference:,}. Run `casino verify`." if difference else "It reconciles."
    return f"{heading}: {reported:,} reported{others}, {posted:,} posted in the ledger. {verdict}"
