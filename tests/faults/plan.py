"""Which faults a seed gives, in what order and for how long."""

from dataclasses import dataclass
from random import Random

WEBS, WORKERS = ("web-1", "web-2"), ("worker-1", "worker-2")

#: Each kind of fault, with the processes that it may strike.
KINDS = [
    ("kill", WEBS),
    ("kill the children of", WEBS),
    ("kill", WORKERS),
    ("kill the children of", WORKERS),
    ("kill", ("beat",)),
    ("start", ("second-beat",)),
    ("flush", ("redis",)),
    ("freeze", ("redis",)),
    ("kill", ("redis",)),
    ("freeze", ("postgresql",)),
    ("kill", ("postgresql",)),
]
SHORT_RUN_SEED = 2
MOST_AT_ONCE = 8
#: Long enough for any doubling pause between retries to outgrow the time allowed for recovery.
LONG_OUTAGE_SECONDS = 35
WAVES_PER_LONG_OUTAGE = 20


@dataclass(frozen=True)
class Fault:
    act: str
    target: str
    #: Play between the fault before and this one.
    after_seconds: float

    def __str__(self):
        return f"{self.act} {self.target}"

    def stops(self, *targets):
        return self.target in targets and self.act != "flush"


@dataclass(frozen=True)
class Wave:
    """Faults that overlap. They are struck in turn, held, and then all lifted."""

    faults: list[Fault]
    hold_seconds: float


def cluster_waves(seed, count):
    """Kinds are dealt like cards, so that even a short run has one of each."""
    chance, faults = Random(seed), []
    while len(faults) < count:
        for act, targets in chance.sample(KINDS, len(KINDS)):
            faults.append(Fault(act, chance.choice(targets), chance.uniform(0, 0.5)))
    faults, waves, long_outages = faults[:count], [], 0
    while faults:
        size, chosen = chance.randint(4, MOST_AT_ONCE), {}
        for fault in list(faults):
            if len(chosen) < size and fault.target not in chosen:
                # A flush leaves Redis up, for another fault to strike.
                chosen[fault if fault.act == "flush" else fault.target] = fault
                faults.remove(fault)
        hold_seconds = chance.uniform(0.2, 2)
        store = ("redis", "postgresql")[long_outages % 2]
        is_due = len(waves) >= (long_outages + 0.5) * WAVES_PER_LONG_OUTAGE
        if is_due and store in chosen and chosen[store].act == "kill":
            hold_seconds, long_outages = LONG_OUTAGE_SECONDS, long_outages + 1
        waves.append(Wave(list(chosen.values()), hold_seconds))
    return waves


def embedded_waves(seed, count):
    chance = Random(seed)
    return [Wave([Fault("kill", "serve", chance.uniform(0, 1))], 0) for _ in range(count)]
