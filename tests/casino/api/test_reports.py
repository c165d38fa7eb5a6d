import io
import json

import openpyxl
import pytest
from django.core.management import call_command

from tables.services import floor
from tests.support.api import refusal

DAY = 24 * 3600


@pytest.fixture
def auditor(room, api):
    """Yesterday a pot of 30 paid 3 at velvet. Today, with a dealer there, a pot of 130 paid 13."""
    table = room.straight_face({"ada": 200, "bo": 200, "cy": 200}, slug="velvet", rate_bp=1000)
    table.lay_all()
    table.play("ada raise 100", "bo fold", "cy fold")
    room.jump(DAY)
    floor.take_over(table_id=table.id, dealer=room.staff("dealer", "dee"))
    table.deal().lay_all()
    table.play("bo raise 50", "cy call", "ada fold", "bo raise 20", "cy fold")
    return api(room.staff("auditor"))


def rows(response):
    return [(row["key"], row["rounds"], row["pots"], row["rake"]) for row in response.json()["rows"]]


def test_report_is_today_by_day_unless_asked(auditor):
    assert rows(auditor.get("reports/rake/")) == [("2026-01-06", 1, 130, 13)]
    assert rows(auditor.get("reports/rake/?from=2026-01-05&to=2026-01-05")) == [("2026-01-05", 1, 30, 3)]
    assert rows(auditor.get("reports/rake/?from=0001-01-01&to=2026-01-04")) == []


def test_every_grouping_has_the_same_totals(auditor):
    expected = {
        "day": [("2026-01-05", 1, 30, 3), ("2026-01-06", 1, 130, 13)],
        "table": [("velvet", 2, 160, 16)],
        "game": [("straight_face", 2, 160, 16)],
        "player": [("ada", 2, 20, 2), ("bo", 2, 70, 7), ("cy", 2, 70, 7)],
        "dealer": [("", 1, 30, 3), ("dee", 1, 130, 13)],
    }
    for by, groups in expected.items():
        response = auditor.get(f"reports/rake/?from=2026-01-05&to=9999-12-31&by={by}")
        assert rows(response) == groups
        assert response.json()["totals"] == {"rounds": 2, "pots": 160, "rake": 16}


def test_report_as_files(auditor):
    text = auditor.get("reports/rake/?by=table&format=csv").text
    assert text.splitlines() == ["key,rounds,pots,rake", "velvet,1,130,13"]
    workbook = openpyxl.load_workbook(io.BytesIO(auditor.get("reports/rake/?by=table&format=xlsx").content))
    assert list(workbook.active.values) == [("key", "rounds", "pots", "rake"), ("velvet", 1, 130, 13)]


def test_shell_gives_the_apis_report(auditor):
    out = io.StringIO()
    call_command("rake_report", "--from", "2026-01-05", "--by", "player", "--format", "json", stdout=out)
    assert json.loads(out.getvalue()) == auditor.get("reports/rake/?from=2026-01-05&by=player").json()


def test_bad_query_names_its_parameter(auditor):
    for query in ("by=seat", "format=pdf", "from=yesterday", "to=2026-02-30", "from=2026-01-07"):
        assert refusal(auditor.get(f"reports/rake/?{query}"))[::2] == (400, query.partition("=")[0])


def test_trial_balance(auditor):
    report = auditor.get("reports/trial-balance/").json()
    held = {row["kind"]: row["credit"] - row["debit"] for row in report["rows"]}
    assert held.pop("cage") + held.pop("wallet") == -600
    assert {kind: chips for kind, chips in held.items() if chips} == {"stack": 584, "rake": 16}
    assert report["totals"]["debit"] == report["totals"]["credit"] > 30_000


@pytest.mark.parametrize("path", ["reports/rake/", "reports/rake/?format=csv", "reports/trial-balance/"])
def test_reports_are_for_auditors_and_managers(room, api, path):
    for role in ("auditor", "manager"):
        assert api(room.staff(role)).get(path).status_code == 200
    for user in ("ada", room.staff("dealer"), room.staff("cashier")):
        assert refusal(api(user).get(path)) == (403, "permission_denied")
