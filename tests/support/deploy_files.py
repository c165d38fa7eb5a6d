"""Reading what `deploy/` says to run."""

import shlex
from pathlib import Path

from tests.support.server import ROOT

DEPLOY = ROOT / "deploy"
UNITS = {path.stem.removeprefix("casino-"): path for path in sorted(DEPLOY.glob("systemd/*.service"))}


def assignments(path):
    lines = [line for line in path.read_text().splitlines() if "=" in line and not line.startswith("#")]
    return dict(line.split("=", 1) for line in lines)


def command(service):
    """A unit's command, with its program's bare name."""
    program, *arguments = shlex.split(assignments(UNITS[service])["ExecStart"])
    return [Path(program).name, *arguments]


def production_variables():
    return assignments(DEPLOY / "casino.env.example")
