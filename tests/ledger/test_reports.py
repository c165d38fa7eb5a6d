import io
import json
import re
from datetime import date

import openpyxl
import pytest
from django.core.management import CommandError, call_command

from ledger.exports import as_csv, as_xlsx
from ledger.reports import rake_report, trial_balance
from tests.ledger.books import settled_round

MONDAY, TUESDAY = date(2026, 1, 5), date(2026, 1, 6)
HEADER = ("key", "rounds", "pots", "rake")
#: A username that a spreadsheet would take for a formula.
CY = "@cy"


@pytest.fixture
def two_days(room):
    """Two rounds on Monday, the second after midnight, and one on Tuesday, which is today."""
    settled_round(room, {"ada": (1100, 21), "bo": (1000, 20)}, dealer="dee")
    room.jump(8 * 3600)
    settled_round(room, {"ada": (100, 1), "bo": (100, None), CY: (100, None)}, table="lives", game="backhand")
    room.jump(4 * 3600)
    settled_round(room, {"ada": (50, 21), CY: (50, 21)})


@pytest.fixture
def shell(capsysbinary):
    def run(*arguments):
        call_command("rake_report", *arguments)
        return capsysbinary.readouterr().out

    return run


def rows(report):
    return [tuple(row[name] for name in HEADER) for row in report["rows"]]


def cells(workbook):
    return list(openpyxl.load_workbook(io.BytesIO(workbook)).active.iter_rows())


@pytest.mark.parametrize(
    ("by", "expected"),
    [
        ("day", [("2026-01-05", 2, 2300, 115), ("2026-01-06", 1, 100, 5)]),
        ("table", [("lives", 1, 300, 15), ("velvet", 2, 2100, 105)]),
        ("game", [("backhand", 1, 300, 15), ("straight_face", 2, 2100, 105)]),
        ("dealer", [("", 2, 400, 20), ("dee", 1, 2000, 100)]),
        ("player", [(CY, 2, 150, 7), ("ada", 3, 1150, 58), ("bo", 2, 1100, 55)]),
    ],
)
def test_every_grouping_comes_to_the_same_totals(two_days, shell, by, expected):
    report = json.loads(shell("--from", "2026-01-05", "--by", by, "--format", "json"))
    assert rows(report) == expected
    assert report["totals"] == {"rounds": 3, "pots": 2400, "rake": 120}


def test_the_range_is_inclusive_and_is_today_unless_given(two_days):
    assert rows(rake_report()) == [("2026-01-06", 1, 100, 5)]
    assert rows(rake_report(first=MONDAY, last=MONDAY)) == [("2026-01-05", 2, 2300, 115)]
    assert rows(rake_report(first=TUESDAY, last=date.max, by="player")) == [(CY, 1, 50, 2), ("ada", 1, 50, 3)]


def test_a_day_with_no_play_has_totals_of_nothing(room, shell):
    assert rake_report()["totals"] == {"rounds": 0, "pots": 0, "rake": 0}
    assert shell("--format", "csv") == b"key,rounds,pots,rake\r\n"


def test_the_terminal_table(two_days, shell):
    title, *lines = shell("--from", "2026-01-05", "--by", "dealer").decode().splitlines()
    assert title == "Rake from 2026-01-05 to 2026-01-06"
    assert [words for line in lines if (words := re.findall(r"[\w,()]+", line))] == [
        ["Dealer", "Rounds", "Pots", "Rake"],
        ["(none)", "2", "400", "20"],
        ["dee", "1", "2,000", "100"],
        ["Total", "3", "2,400", "120"],
    ]


def test_csv_has_a_header_no_totals_and_no_formula(two_days, shell):
    lines = shell("--by", "player", "--format", "csv").decode().splitlines()
    assert lines == ["key,rounds,pots,rake", "'@cy,1,50,2", "ada,1,50,3"]


def test_the_workbook_holds_names_as_text_and_chips_as_numbers(two_days, shell):
    sheet = cells(shell("--by", "player", "--format", "xlsx"))
    assert [tuple(cell.value for cell in row) for row in sheet] == [HEADER, (CY, 1, 50, 2), ("ada", 1, 50, 3)]


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1+1"])
def test_a_formula_in_a_csv_is_defused_but_a_negative_number_is_not(name):
    assert as_csv(["key", "net"], [{"key": name, "net": -5}]).decode().splitlines()[1] == f"'{name},-5"


@pytest.mark.parametrize("name", ["=1+1", "{=1+1}", "007", "mailto:ada"])
def test_text_in_a_workbook_is_never_a_formula_a_number_or_a_link(name):
    _, [cell] = cells(as_xlsx(["key"], [{"key": name}]))
    assert (cell.value, cell.data_type, cell.hyperlink) == (name, "s", None)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--from 2026-01-07 --to 2026-01-06", "2026-01-07, is after the last, 2026-01-06"),
        ("--from yesterday", "'yesterday' is not a date such as"),
        ("--by colour", "invalid choice"),
    ],
)
def test_bad_arguments_are_explained(room, shell, arguments, message):
    with pytest.raises(CommandError, match=message):
        shell(*arguments.split())


def test_the_trial_balance_follows_the_chips_from_the_cage_to_the_rake(room):
    settled_round(room, {"ada": (50, 21), "bo": (50, 20)})
    report = json.loads(json.dumps(trial_balance()))
    assert {row["kind"]: (row["debit"], row["credit"]) for row in report["rows"]} == {
        "cage": (20_000, 0),
        "wallet": (100, 20_000),
        "stack": (100, 195),
        "pot": (100, 100),
        "rake": (0, 5),
        "expenses": (0, 0),
    }
    assert report["totals"] == {"debit": 20_300, "credit": 20_300}
