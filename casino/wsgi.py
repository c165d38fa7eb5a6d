import gc
import os

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "casino.settings")

application = get_wsgi_application()

# A full garbage collection stops every request and stream in the process, for 0.3 s with 1,000 streams open.
# So import the whole site now and keep it out of collections, and let them come less often.
get_resolver().url_patterns  # noqa: B018
gc.freeze()
gc.set_threshold(5_000)
