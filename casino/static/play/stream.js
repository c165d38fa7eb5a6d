// Following a table's events, through any number of dropped connections.

import { sleep } from "../tables/dom.js";
import { request } from "./api.js";

// Three keep-alives missed. A connection can die without either end being told.
const SILENCE_MS = 45_000;
const RETRY_MS = [250, 1000, 2000, 4000];

/** Call `onEvent` once for each event after `seq`, and `onLink` with whether the stream is up, until `signal`. */
export async function follow(slug, seq, { onEvent, onLink, signal }) {
  let failures = 0;
  while (!signal.aborted) {
    const link = new AbortController();
    const drop = () => link.abort();
    signal.addEventListener("abort", drop, { signal: link.signal });
    addEventListener("offline", drop, { signal: link.signal });
    let watchdog = setTimeout(drop, SILENCE_MS);
    try {
      const options = { headers: { "Last-Event-ID": seq }, signal: link.signal };
      const response = await request(`tables/${slug}/stream/`, options);
      onLink(true);
      for await (const events of batches(response)) {
        failures = 0;
        clearTimeout(watchdog);
        watchdog = setTimeout(drop, SILENCE_MS);
        for (const event of events) {
          seq = event.seq;
          onEvent(event);
        }
      }
    } catch {
      // However it ended, the cure is to resume from the last whole event.
    }
    clearTimeout(watchdog);
    drop();
    if (!signal.aborted) onLink(false);
    await sleep(RETRY_MS[Math.min(failures++, RETRY_MS.length - 1)]);
  }
}

/** The events completed by each chunk, which for a keep-alive is none. */
async function* batches(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk; !(chunk = await reader.read()).done; ) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    yield lines.filter((line) => line.startsWith("data:")).map((line) => JSON.parse(line.slice("data:".length)));
  }
}
