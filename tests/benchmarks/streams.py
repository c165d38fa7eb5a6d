"""Many streams on one uvicorn, following tables that the clock plays."""

import asyncio
import re
import resource
import time
from datetime import datetime
from pathlib import Path

import msgspec

from tests.benchmarks.clock import ticking
from tests.benchmarks.rig import Result, query, within
from tests.support.cluster import start
from tests.support.server import PATIENCE_SECONDS

STREAMS_A_TABLE = 5
LIMITS = {"threads": 30, "connections": 10, "MB": 250}


async def open_stream(port, slug, token, after):
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    headers = f"Host: 127.0.0.1\r\nAuthorization: Bearer {token}\r\nLast-Event-ID: {after}"
    writer.write(f"GET /api/v1/tables/{slug}/stream/ HTTP/1.1\r\n{headers}\r\n\r\n".encode())
    status = await reader.readline()
    assert b" 200 " in status, status
    return reader, writer


async def listen(reader, delays):
    """An event's time is that of its change taking the table's lock, so the delay includes the commit."""
    async for line in reader:
        if line.startswith(b"data: "):
            delays.append(
                time.time() - datetime.fromisoformat(msgspec.json.decode(line[6:])["at"]).timestamp()
            )


def usage(cluster):
    status = Path(f"/proc/{cluster.processes['streams'].pid}/status").read_text()
    threads, peak_kb = (int(re.search(rf"{name}:\s+(\d+)", status)[1]) for name in ("Threads", "VmHWM"))
    [(links,)] = query(cluster, "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'streams'")
    return threads, links, peak_kb / 1024


async def keep_sampling(cluster, samples):
    while True:
        samples.append(await asyncio.to_thread(usage, cluster))
        await asyncio.sleep(0.5)


async def follow(cluster, tokens, run, seconds):
    began_at = dict(query(cluster, "SELECT slug, seq FROM tables_table"))
    delays, samples = [], []
    sampler = asyncio.create_task(keep_sampling(cluster, samples))
    streams = await asyncio.gather(
        *[
            open_stream(cluster.ports["streams"], slug, players[number % len(players)], began_at[slug])
            for slug, players in tokens.items()
            for number in range(STREAMS_A_TABLE)
        ]
    )
    listeners = [asyncio.create_task(listen(reader, delays)) for reader, _ in streams]
    await asyncio.to_thread(run, seconds)
    for name in ("beat", "worker-1", "worker-2"):
        await asyncio.to_thread(cluster.processes[name].stop)

    [(last_seqs,)] = query(cluster, "SELECT sum(seq) FROM tables_table")
    async with asyncio.timeout(PATIENCE_SECONDS):
        while len(delays) < STREAMS_A_TABLE * (last_seqs - sum(began_at.values())):
            await asyncio.sleep(0.1)
    assert not any(task.done() for task in (sampler, *listeners)), "A stream ended, or sampling did."
    for _, writer in streams:
        writer.close()
    return delays, list(map(max, zip(*samples, strict=True)))


def measure(size):
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with ticking(size.streams // STREAMS_A_TABLE) as (cluster, tokens, run):
        start(cluster.add_streams(PGAPPNAME="streams"))
        delays, peaks = asyncio.run(follow(cluster, tokens, run, size.watch_seconds))
    work = f"{size.streams:,} streams on one process"
    yield within(f"{work}: events", delays, 0.25)
    yield Result(
        f"{work}: peak use",
        "",
        "",
        ", ".join(f"{peak:.0f} {unit}" for peak, unit in zip(peaks, LIMITS, strict=True)),
        "under " + ", ".join(map(str, LIMITS.values())),
        all(peak < limit for peak, limit in zip(peaks, LIMITS.values(), strict=True)),
    )
