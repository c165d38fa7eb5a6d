"""Apart from the rest, so that no web server under test has loaded it."""

from tests.benchmarks.peers.settings import *  # noqa: F403
from tests.benchmarks.peers.settings import INSTALLED_APPS

INSTALLED_APPS = [*INSTALLED_APPS, "mptt", "hordak"]
