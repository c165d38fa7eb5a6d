import json
from pathlib import Path


def cases(name):
    """The worked answers in `tests/cases/NAME.json`."""
    return json.loads((Path(__file__).parents[1] / "cases" / f"{name}.json").read_text())
