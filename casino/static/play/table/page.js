// The table's page: the felt, the dock under it, and the result and commentary beside it.

import { countdown, el, redraw } from "../../tables/dom.js";
import { drawTable } from "../../tables/felt.js";
import { get } from "../api.js";
import { me } from "../me.js";
import { rulesOf } from "../pages/rules.js";
import { commentary, explain } from "../result.js";
import { button, dialog, panel, redrawInFocus, setTitle } from "../widgets.js";
import { GAMES, gameName, listed, pace, rakeTerms, stakes } from "../words.js";
import { dock } from "./dock.js";
import { Laying } from "./laying.js";
import { LiveTable } from "./live.js";
import { Seat } from "./seat.js";

const COMMENTARY_LINES = 150;

/** A live region speaks whenever it is written to, even with the same words. */
function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

const timeLeft = (turn) => [turn.on_time_bank && el("small", {}, "Time bank"), countdown(turn.deadline)];

function commentaryBox(live) {
  const lines = el("ol", { class: "commentary" });
  const box = el("div", { class: "scroller", role: "log", "aria-label": "Commentary", tabindex: 0 }, lines);
  live.addEventListener("told", ({ detail }) => {
    const isAtEnd = box.scrollHeight - box.scrollTop - box.clientHeight < 30;
    lines.append(commentary(detail) || "");
    if (lines.children.length > COMMENTARY_LINES) lines.firstElementChild.remove();
    if (isAtEnd) box.scrollTop = box.scrollHeight;
  });
  return box;
}

export async function table({ id, signal }) {
  const live = new LiveTable(await get(`tables/${id}/`), signal);
  const { name, game, seq } = live.view;
  const [terms, line, felt, side] = [el("p", { class: "quiet" }), el("p", { class: "quiet" }), el("div"), el("div")];
  const link = el("p", { class: "banner", role: "status" });
  const prompt = el("span", { role: "status" });
  const notice = el("p", { class: "notice", role: "status" });
  const spoken = el("p", { class: "unseen", role: "status" });
  const clock = el("span", { class: "clock" });
  const controls = el("div", { class: "controls", tabindex: -1 });
  const seatButtons = el("div", { class: "row" });
  const asked = el("p", { class: "prompt" }, prompt, clock);
  const docked = el("section", { class: "dock", "aria-label": "Your moves" }, link, notice, asked, controls, spoken);
  const laying = new Laying(live, draw);
  const seat = new Seat(live, (text) => write(notice, text));
  const showRules = () => dialog(GAMES[game]?.name ?? "Rules", () => el("div", {}, rulesOf(game), rulesOf("house")));

  function draw() {
    const { view, lastRound } = live;
    const now = dock(live, laying);
    write(terms, `${gameName(view)}. ${stakes(view)} ${rakeTerms(view)} ${pace(view)}`);
    write(line, view.waiting.length ? `Waiting list: ${listed(view.waiting.map((waiter) => waiter.player))}.` : "");
    write(link, live.isLinked ? "" : "Connection lost. Reconnecting…");
    write(prompt, now.prompt);
    write(spoken, laying.spoken);
    setTitle(now.isUrgent ? `● ${now.prompt}` : view.name);
    docked.classList.toggle("urgent", Boolean(now.isUrgent));
    drawTable(felt, view);
    redraw(clock, view.you?.legal.length ? view.turn : null, (turn) => turn && timeLeft(turn));
    redrawInFocus(controls, now.data ?? null, now.build ?? (() => []));
    redrawInFocus(seatButtons, seat.state, () => seat.build());
    redraw(side, lastRound?.id ?? null, () =>
      lastRound
        ? panel(el("a", { href: `#/round/${lastRound.id}` }, "Last round"), explain(lastRound, view.rake, me.username))
        : panel("How to play", el("p", {}, GAMES[game]?.pitch), button("Read the rules", showRules)),
    );
  }

  live.addEventListener("change", draw);
  live.addEventListener("told", ({ detail: event }) => {
    if (event.seq <= seq || event.player !== me.username) return;
    if (event.type === "player_stood_up") write(notice, `${event.reason === "won" ? "You win the match! " : ""}${event.text}`);
    else if (event.type === "house_moved" && event.reason === "timeout") write(notice, "Your time ran out, so the house moved for you.");
    else if (event.type === "player_joined" || event.type === "turn_started") write(notice, "");
  });
  const log = commentaryBox(live);
  draw();
  live.start();

  return el(
    "div",
    { class: "at-table" },
    el("header", {}, el("h1", {}, name), el("div", { class: "row" }, seatButtons, button("Rules", showRules)), terms),
    el("div", { class: "playing" }, felt, docked),
    el("aside", {}, side, panel("Commentary", log), line),
  );
}
