"""The limit on how many streams a user has open.

Each process counts its own. With Redis they also count together, each place being a lease that its process
renews, so that the places of a process that was killed come free. While Redis is down, they count apart.
"""

import asyncio
import time
import uuid
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from django.conf import settings
from redis import RedisError
from redis.asyncio import Redis
from redis.asyncio.client import Pipeline

LEASE_SECONDS = 30
RENEW_SECONDS = 10


class NoPlace(Exception):
    pass


class Places:
    def __init__(self, redis: Redis | None) -> None:
        self._redis = redis
        self._held: defaultdict[str, set[str]] = defaultdict(set)

    @asynccontextmanager
    async def holding(self, user_id: int) -> AsyncIterator[None]:
        """Raises `NoPlace`."""
        key, place = f"streams:{user_id}", uuid.uuid4().hex
        if len(self._held[key]) >= settings.CASINO_STREAMS_PER_USER:
            raise NoPlace
        self._held[key].add(place)
        try:
            if await self._take(key, place) > settings.CASINO_STREAMS_PER_USER:
                raise NoPlace
            yield
        finally:
            self._held[key].remove(place)
            if not self._held[key]:
                del self._held[key]
            if self._redis:
                with suppress(RedisError):
                    await self._redis.zrem(key, place)

    async def keep_renewing(self) -> None:
        while self._redis:
            await asyncio.sleep(RENEW_SECONDS)
            with suppress(RedisError):
                batch = self._redis.pipeline(transaction=False)
                for key, places in self._held.items():
                    _lease(batch, key, places)
                await batch.execute()

    async def _take(self, key: str, place: str) -> int:
        """How many places are then held in all processes, or 0 if there is no telling."""
        if self._redis:
            with suppress(RedisError):
                batch = self._redis.pipeline(transaction=True)
                _lease(batch, key, {place})
                batch.zremrangebyscore(key, 0, time.time())
                batch.zcard(key)
                return int((await batch.execute())[-1])
        return 0


def _lease(batch: Pipeline, key: str, places: set[str]) -> None:
    batch.zadd(key, dict.fromkeys(places, time.time() + LEASE_SECONDS))
    batch.expire(key, LEASE_SECONDS)
