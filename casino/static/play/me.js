// Who is signed in, as the masthead shows it.

import { chips, el, redraw } from "../tables/dom.js";
import { get, isSignedIn } from "./api.js";

/** The last answer to `me/`, or null. */
export let me = null;

export async function refreshMe() {
  const answer = await get("me/");
  if (isSignedIn()) showMe(answer);
}

export function showMe(answer) {
  me = answer;
  document.querySelector(".masthead nav").hidden = !me;
  redraw(document.querySelector(".purse"), me, () =>
    me ? [el("span", {}, me.username), el("b", {}, el("span", { class: "unseen" }, "Wallet "), chips(me.balance))] : [],
  );
  const away = (me?.seats ?? []).filter((seat) => location.hash !== `#/table/${seat.table}`);
  redraw(document.querySelector(".elsewhere"), away, () =>
    away.map((seat) => el("a", { href: `#/table/${seat.table}` }, `You have a seat at ${seat.table}. Go back to it`)),
  );
}
