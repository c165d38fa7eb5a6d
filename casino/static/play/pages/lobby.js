import { el, redraw } from "../../tables/dom.js";
import { card } from "../../tables/felt.js";
import { getAll } from "../api.js";
import { me, refreshMe } from "../me.js";
import { hasSeatFor } from "../table/joining.js";
import { GAMES, gameName, pace, rakeTerms, stakes } from "../words.js";

const REFRESH_MS = 4000;
const EMBLEMS = { straight_face: ["AS", null, null], backhand: ["KH", "5C", "9D"] };

function state(table) {
  if (table.status !== "open") return table.status;
  if (table.closing) return "closing";
  return table.match ? "match in progress" : "";
}

function invitation(table) {
  if (table.seats.some((seat) => seat.player === me.username)) return "Back to your seat";
  if (table.status !== "open" || table.closing) return "";
  return hasSeatFor(table, me.username) ? "Play" : "Wait for a seat";
}

function summary(table) {
  const waiting = table.waiting.length && `${table.waiting.length} waiting`;
  return {
    crowd: [`${table.seats.length} of ${table.seat_count} seats taken`, waiting, state(table)].filter(Boolean).join(" · "),
    invitation: invitation(table),
    name: table.name,
    terms: [stakes(table), `${rakeTerms(table)} ${pace(table)}`],
  };
}

function tile(table, { name, terms, crowd, invitation }) {
  const link = (text, kind) =>
    el("a", { href: `#/table/${table.slug}`, class: `go ${kind}`, "aria-label": `${text}: ${name}` }, text);
  return [
    el(
      "header",
      { "data-game": table.game },
      el("div", {}, el("h2", {}, name), el("p", {}, gameName(table))),
      el("div", { class: "fan", "aria-hidden": "true" }, EMBLEMS[table.game]?.map(card)),
    ),
    el("p", {}, GAMES[table.game]?.pitch),
    el("p", {}, el("b", {}, terms[0])),
    el("p", { class: "quiet" }, terms[1]),
    el(
      "footer",
      {},
      el("span", { class: "quiet" }, crowd),
      link(invitation || "Watch", invitation && !invitation.startsWith("Wait") ? "primary" : ""),
    ),
  ];
}

/** Those where a newcomer is dealt in soonest come first. */
const rank = (table) => (table.status !== "open") * 4 + !hasSeatFor(table, me.username) * 2 + (table.format !== "cash");

export async function lobby({ signal }) {
  const list = el("ul", { class: "lobby" });
  const tiles = new Map();
  // Tiles keep their places once drawn, so that none moves from under a finger.
  async function refresh() {
    const tables = await getAll("tables/");
    if (signal.aborted) return;
    for (const table of tables.sort((a, b) => rank(a) - rank(b))) {
      if (!tiles.has(table.slug)) tiles.set(table.slug, list.appendChild(el("li", { class: "panel" })));
      redraw(tiles.get(table.slug), summary(table), (shown) => tile(table, shown));
    }
  }
  await refresh();
  const timer = setInterval(() => {
    if (signal.aborted) clearInterval(timer);
    // A failure leaves the last list on show until the next try.
    else if (!document.hidden) Promise.allSettled([refresh(), refreshMe()]);
  }, REFRESH_MS);
  const hint = me.balance || me.seats.length ? "You can watch any table before you buy in." : "Your wallet is empty. The cashier can add chips.";
  return [el("h1", {}, "Choose a table"), el("p", { class: "quiet" }, tiles.size ? hint : "The room has no tables yet."), list];
}
