// What somebody without a seat can do: buy in, or wait for one.

import { chips, countdown, el } from "../../tables/dom.js";
import { randomHex } from "../api.js";
import { me } from "../me.js";
import { action, chipsField, field, form, submit } from "../widgets.js";

const USUAL_ANTES = 50;

/** Whether a seat is left once those ahead on the waiting list have theirs. */
export function hasSeatFor(table, username) {
  const place = table.waiting.findIndex((waiter) => waiter.player === username);
  return !table.match && (place < 0 ? table.waiting.length : place) < table.seat_count - table.seats.length;
}

function buyIn(live, { commitment, heldUntil, least, most, usual }) {
  const join = ({ buy_in, client_seed }) => live.send("join", { client_seed, buy_in: Number(buy_in ?? least) });
  return form(
    { class: "buy-in" },
    join,
    el(
      "div",
      { class: "row" },
      least < most && chipsField("Buy in for", { name: "buy_in", min: least, max: most, value: usual }),
      submit(least < most ? "Take a seat" : `Take a seat for ${chips(least)}`),
      heldUntil && el("p", {}, "Held for ", countdown(heldUntil)),
    ),
    el(
      "details",
      {},
      el("summary", {}, "Your part in the shuffle"),
      el("p", {}, "The house has committed to its seed with this hash: ", el("code", {}, commitment)),
      field("Your seed", { name: "client_seed", value: randomHex(), maxlength: 64, required: true }),
    ),
  );
}

/** The `prompt` for a spectator, and controls to `build` whenever their `data` changes. */
export function joining(live) {
  const { view } = live;
  if (view.status !== "open" || view.closing) return { prompt: `The table is ${view.closing ? "closing" : view.status}.` };
  const place = view.waiting.findIndex((waiter) => waiter.player === me.username);
  const leaveList = () => action("Leave the waiting list", () => live.send("waiting-list/leave"));
  if (hasSeatFor(view, me.username)) {
    const [least, most] = [view.buy_in ?? view.min_buy_in, view.buy_in ?? view.max_buy_in];
    const data = {
      commitment: view.next_seed_hash ?? me.next_seed_hash,
      heldUntil: view.waiting[place]?.held_until,
      least,
      most,
      usual: Math.max(least, Math.min(most, me.balance, view.ante * USUAL_ANTES)),
    };
    return {
      prompt: data.heldUntil ? "Your seat is ready." : "You are watching, and there is a seat free.",
      isUrgent: Boolean(data.heldUntil),
      data,
      build: () => [buyIn(live, data), data.heldUntil && leaveList()],
    };
  }
  const why = view.match ? "A match is being played." : "Every seat is taken or held.";
  if (place >= 0) return { prompt: `${why} You are number ${place + 1} on the waiting list.`, data: "listed", build: leaveList };
  return {
    prompt: `${why} You are watching.`,
    data: "watching",
    build: () => action("Join the waiting list", () => live.send("waiting-list/join"), { class: "primary" }),
  };
}
