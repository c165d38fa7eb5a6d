// What a player does with their seat: top up, sit out, leave.

import { chips, el } from "../../tables/dom.js";
import { ApiError, randomHex } from "../api.js";
import { me } from "../me.js";
import { action, button, chipsField, confirmFirst, dialog, form, submit } from "../widgets.js";

export class Seat {
  /** A top-up that waits for the round to end, since the break may be too short to type one in. */
  #queued = null;

  constructor(live, say) {
    this.live = live;
    this.say = say;
    live.addEventListener("change", () => this.#sendQueued());
  }

  get #isInRound() {
    return Boolean(this.live.ownHand && !this.live.ownHand.folded);
  }

  get #roomLeft() {
    return this.live.view.max_buy_in - this.live.ownSeat.stack;
  }

  /** All that `build` depends on. */
  get state() {
    const { ownSeat, view } = this.live;
    if (!ownSeat) return null;
    return { away: ownSeat.away, leaving: ownSeat.leaving, canTopUp: view.format === "cash" && this.#roomLeft > 0 };
  }

  build() {
    const { state, live } = this;
    if (!state || state.leaving) return [];
    return [
      state.canTopUp && button("Top up", () => this.#askTopUp()),
      !state.away && action("Sit out", () => live.send("sit-out")),
      action("Leave", () => this.#leave()),
    ];
  }

  #leave() {
    const leave = () => this.live.send("leave");
    if (!this.live.view.match && !this.#isInRound) return leave();
    const text = this.live.view.match
      ? "The house will play the rest of the match for you. Anything that you win goes to your wallet."
      : "The house will finish this round for you, folding to any bet. Your stack then goes to your wallet.";
    confirmFirst("Leave the table?", text, "Leave the table", leave);
  }

  #askTopUp() {
    const key = randomHex();
    const most = this.#roomLeft;
    const usual = Math.min(most, me.balance, this.live.view.min_buy_in);
    dialog("Top up", (close) =>
      form(
        {},
        (values) => this.#topUp(Number(values.amount), key).then(close),
        el("p", { class: "quiet" }, `Your wallet has ${chips(me.balance)}, and your stack has room for ${chips(most)}.`),
        chipsField("Chips to add", { name: "amount", min: 1, max: most, value: usual, autofocus: true }),
        submit("Add chips"),
      ),
    );
  }

  async #topUp(amount, key) {
    if (this.#isInRound) {
      this.#queued = { amount, key };
      return this.say(`${chips(amount)} will be added when you are next out of a round. Keep this page open.`);
    }
    try {
      await this.live.send("top-up", { amount }, key);
      this.say(`${chips(amount)} added to your stack.`);
    } catch (error) {
      if (error.code !== "round_in_progress") throw error;
      this.#queued = { amount, key };
    }
  }

  async #sendQueued() {
    if (!this.#queued || this.#isInRound) return;
    const { amount, key } = this.#queued;
    this.#queued = null;
    if (!this.live.ownSeat || this.#roomLeft < 1) return this.say("Your top-up was not made.");
    try {
      await this.#topUp(Math.min(amount, this.#roomLeft), key);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      this.say(`Your top-up failed. ${error.message}`);
    }
  }
}
