import time
from typing import TYPE_CHECKING

from django.conf import settings
from django.core.cache import cache
from redis import RedisError
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from tables.wakeups import REST_SECONDS

if TYPE_CHECKING:
    from rest_framework.views import APIView

COUNTED = "casino.counted"


class RequestRate(BaseThrottle):
    """So many requests a period for each user or, before signing in, each address.

    DRF's own throttles read and write back a list of times, which racing requests slip past. This is one
    atomic counter, for a period that starts with the caller's first request.
    """

    seconds_left = 0.0
    #: Shared by the process's requests, so that they do not each wait for a Redis that has failed.
    rests_until = 0.0

    def allow_request(self, request: Request, view: "APIView") -> bool:
        if request.META.get(COUNTED):
            return True
        request.META[COUNTED] = True
        if request.user.is_authenticated:
            who, rate = f"user:{request.user.pk}", settings.CASINO_RATE_USER
        else:
            who, rate = f"address:{request.META.get('REMOTE_ADDR')}", settings.CASINO_RATE_ANON
        if rate is None or time.monotonic() < RequestRate.rests_until:
            return True
        limit, period = rate
        try:
            if _count(f"rate:{who}", period) <= limit:
                return True
            self.seconds_left = cache.get(f"rate:{who}:ends", 0) - time.time()
        except RedisError:
            # Play goes on without Redis, so the limit gives way.
            RequestRate.rests_until = time.monotonic() + REST_SECONDS
            return True
        return False

    def wait(self) -> float:
        return max(self.seconds_left, 1)


def _count(key: str, period: int) -> int:
    try:
        count = cache.incr(key)
    except ValueError:
        if not cache.add(key, 1, period):
            return _count(key, period)
        count = 1
    if count == 1:
        # Redis makes a counter with no expiry if the old one lapses just as it is incremented.
        cache.touch(key, period)
        cache.set(f"{key}:ends", time.time() + period, period)
    return count
