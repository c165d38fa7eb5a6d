import { chips, el, redraw } from "../../tables/dom.js";
import { get, post } from "../api.js";
import { refreshMe } from "../me.js";
import { chipsField, confirmFirst, form, panel } from "../widgets.js";
import { when } from "../words.js";

const PATH = "me/safer-play/";
const LIMITS = {
  deposits: ["Deposits", "The most that the cashier may add to your wallet."],
  buy_ins: ["Net buy-ins", "The most that you may take to the tables, less what you bring back."],
};
const PERIODS = { day: "In any 24 hours", week: "In any 7 days", month: "In any 30 days" };
const EXCLUSIONS = {
  break: { title: "Take a break", lengths: { "24 hours": 1, "1 week": 7, "30 days": 30, "6 weeks": 42 } },
  self_exclusion: { title: "Exclude yourself", lengths: { "6 months": 183, "1 year": 365, "5 years": 1826, "good": null } },
};

function standing({ amount, used, left, pending }) {
  const now = amount === null ? `No limit. ${chips(used)} used.` : `${chips(left)} left of ${chips(amount)}.`;
  if (!pending) return now;
  return `${now} ${pending.amount === null ? "Ends" : `Rises to ${chips(pending.amount)}`} on ${when(pending.starts_at)}.`;
}

function limitForm(limit) {
  const { kind, period } = limit;
  const state = el("small", { role: "status" }, standing(limit));
  async function save({ amount }) {
    const answer = await post(`${PATH}limits/`, { kind, period, amount: amount === "" ? null : Number(amount) });
    state.textContent = standing(answer.limits.find((each) => each.kind === kind && each.period === period));
  }
  const value = (limit.pending ?? limit).amount;
  return form(
    { class: "limit", "aria-label": `${LIMITS[kind][0]} a ${period}` },
    save,
    chipsField(PERIODS[period], { name: "amount", min: 0, required: false, placeholder: "No limit", value }),
    el("button", {}, "Save"),
    state,
  );
}

function exclusionForm(kind, show) {
  const { title, lengths } = EXCLUSIONS[kind];
  const begin = (days) => post(`${PATH}exclusions/`, { kind, days }).then(show).then(refreshMe);
  const ask = ({ length }) =>
    confirmFirst(
      `${title} for ${length}?`,
      "It starts now, and nobody can shorten it: not you, and not the staff. You leave every table, and the house plays out any round or match that you are in.",
      "Start now",
      () => begin(lengths[length]),
    );
  const options = Object.keys(lengths).map((length) => el("option", { value: length }, `For ${length}`));
  return form(
    { class: "limit" },
    ask,
    el("label", { class: "field" }, el("span", {}, "How long"), el("select", { name: "length" }, options)),
    el("button", {}, title),
  );
}

export async function saferPlay() {
  const state = await get(PATH);
  const banner = el("div", { role: "status" });
  function show({ exclusion }) {
    redraw(banner, exclusion, () => {
      if (!exclusion) return [];
      const what = exclusion.kind === "break" ? "You are on a break" : "You have excluded yourself";
      const end = exclusion.ends_at ? `until ${when(exclusion.ends_at)}` : "for good";
      return el("p", { class: "banner" }, `${what} ${end}. You can still withdraw your chips.`);
    });
    scrollTo(0, 0);
  }
  show(state);
  const limits = Object.entries(LIMITS).map(([kind, [title, about]]) =>
    panel(title, el("p", { class: "quiet" }, about), state.limits.filter((limit) => limit.kind === kind).map(limitForm)),
  );
  return [
    el("h1", {}, "Safer play"),
    banner,
    el("p", { class: "quiet" }, "A lower limit holds at once, and a higher one after 24 hours. Nothing here stops you leaving a table or withdrawing."),
    el(
      "div",
      { class: "pair" },
      limits,
      panel("A break", el("p", { class: "quiet" }, "No deposits and no play, for a day or some weeks."), exclusionForm("break", show)),
      panel("Self-exclusion", el("p", { class: "quiet" }, "The same, for months, years or for good."), exclusionForm("self_exclusion", show)),
    ),
  ];
}
