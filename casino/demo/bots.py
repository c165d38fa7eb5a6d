"""The demo's bots. They get their tokens from the house, and do all else over the REST API."""

import logging
import threading
import time
import uuid
from random import Random
from typing import Any

import httpx
from django.db import connection

from casino.api.tokens import issue_token
from casino.demo.room import CASHIER
from casino.demo.strategy import choose
from casino.models import User
from tables.games.engine import Json

logger = logging.getLogger(__name__)

SEATING = {
    "velvet": ["bot-ivy", "bot-jude", "bot-kit"],
    "last-stand": ["bot-lena", "bot-milo"],
    "three-lives": ["bot-nora", "bot-otis", "bot-pia"],
    "quick-draw": ["bot-quin", "bot-rex"],
}
PACE_SECONDS = 0.4
RETRY_SECONDS = 2
REBUY_CHIPS = 5000


class Refused(Exception):
    """The table moved on, or said no. The bot looks again."""

    def __init__(self, code: str) -> None:
        self.code = code


class Client:
    def __init__(self, http: httpx.Client, username: str) -> None:
        self.http = http
        self.username = username
        self.token = ""

    def call(self, method: str, path: str, body: Json | None = None, **headers: str) -> Any:
        if not self.token:
            self.token, _ = issue_token(User.objects.get(username=self.username, profile__is_bot=True))
            connection.close()
        headers["Authorization"] = f"Bearer {self.token}"
        response = self.http.request(method, path, json=body, headers=headers)
        if response.status_code == httpx.codes.UNAUTHORIZED:
            self.token = ""
        if response.is_error:
            raise Refused(response.json()["errors"][0]["code"])
        return response.json()


class Crew:
    """The bots of one table, who take turns on one thread."""

    def __init__(self, url: str, slug: str, names: list[str]) -> None:
        http = httpx.Client(base_url=f"{url}/api/v1/", trust_env=False, timeout=30)
        self.path = f"tables/{slug}/"
        self.bots = {name: Client(http, name) for name in names}
        self.watcher = self.bots[names[0]]
        self.cashier = Client(http, CASHIER)
        self.chance = Random()

    def run(self) -> None:
        while True:
            time.sleep(PACE_SECONDS)
            try:
                self.step()
            except (Refused, httpx.TransportError):
                time.sleep(RETRY_SECONDS)
            except Exception as error:
                logger.error("The bots at %s met a %s, and will try again.", self.path, type(error).__name__)
                time.sleep(RETRY_SECONDS)

    def step(self) -> None:
        view = self.watcher.call("GET", self.path)
        if view["status"] != "open":
            return
        seats = {seat["player"]: seat for seat in view["seats"]}
        for name, bot in self.bots.items():
            try:
                if name in seats:
                    self._play(bot, seats[name], view)
                # The last chair is for a person.
                elif view["match"] is None and len(seats) < view["seat_count"] - 1:
                    self._pay_in(bot, "join/", {"buy_in": view["buy_in"] or _cash_stack(view)})
                    return
            except Refused:
                continue

    def _play(self, bot: Client, seat: Json, view: Json) -> None:
        if seat["away"]:
            bot.call("POST", f"{self.path}sit-in/")
        elif view["turn"] and view["turn"]["seat"] == seat["seat"]:
            own = bot.call("GET", self.path)
            if own["you"] and own["you"]["legal"]:
                bot.call(
                    "POST", f"{self.path}actions/", {"turn": own["turn"]["id"], **choose(own, self.chance)}
                )
        elif view["max_buy_in"] and not view["turn"] and seat["stack"] < view["min_buy_in"]:
            self._pay_in(bot, "top-up/", {"amount": _cash_stack(view) - seat["stack"]})

    def _pay_in(self, bot: Client, route: str, body: Json) -> None:
        try:
            bot.call("POST", self.path + route, body)
        except Refused as refused:
            if refused.code != "insufficient_chips":
                raise
            deposit = {"player": bot.username, "amount": max(REBUY_CHIPS, *body.values())}
            self.cashier.call("POST", "cage/deposits/", deposit, **{"Idempotency-Key": str(uuid.uuid4())})


def _cash_stack(view: Json) -> int:
    return int(view["min_buy_in"] + view["max_buy_in"]) // 2


def start(url: str) -> None:
    for slug, names in SEATING.items():
        threading.Thread(target=Crew(url, slug, names).run, name=f"bots-{slug}", daemon=True).start()
