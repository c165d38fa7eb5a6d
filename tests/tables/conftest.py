import random
from types import SimpleNamespace

import pytest


@pytest.fixture
def fixed_seeds(monkeypatch):
    """Deal the same cards on every run. It gives the source of the seeds."""
    source = random.Random(21)
    secrets = SimpleNamespace(token_hex=lambda size: source.randbytes(size).hex())
    monkeypatch.setattr("tables.seeds.secrets", secrets)
    return source
