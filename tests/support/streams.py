"""A client of `stream/`."""

import json
from contextlib import contextmanager

import httpx

from tests.support.server import PATIENCE_SECONDS


class Stream:
    def __init__(self, response):
        self.response = response
        self.lines = response.iter_lines()

    def __iter__(self):
        """Events, until the server ends the stream. Keep-alives alone do not keep a test waiting for ever."""
        quiet = 0
        for line in self.lines:
            if line.startswith("id: "):
                event = json.loads(next(self.lines).removeprefix("data: "))
                assert (line, next(self.lines)) == (f"id: {event['seq']}", "")
                quiet = 0
                yield event
            elif line:
                assert line == ": keep-alive"
                assert (quiet := quiet + 1) < PATIENCE_SECONDS, "Gave up waiting for an event."

    def until(self, seq):
        events = []
        for event in self:
            events.append(event)
            if event["seq"] >= seq:
                return events
        raise AssertionError(f"The stream ended before event {seq}.")


@contextmanager
def streaming(api, slug, headers=None, **query):
    """On a connection of its own, with the token of the client `api`."""
    with (
        httpx.Client(headers=api.headers, trust_env=False, verify=False, timeout=PATIENCE_SECONDS) as own,
        own.stream("GET", f"{api.base_url}tables/{slug}/stream/", headers=headers, params=query) as response,
    ):
        if response.is_error:
            response.read()
        yield Stream(response)
