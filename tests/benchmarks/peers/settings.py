from casino.settings import *  # noqa: F403
from casino.settings import INSTALLED_APPS

INSTALLED_APPS = [*INSTALLED_APPS, "tests.benchmarks.peers"]
ROOT_URLCONF = "tests.benchmarks.peers.urls"
