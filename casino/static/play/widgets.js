// Forms, dialogs and lists, as every page uses them.

import { el, redraw } from "../tables/dom.js";
import { ApiError, get, nextPath } from "./api.js";

export function setTitle(text) {
  document.title = `${text} · Card room`;
}

export const button = (label, onclick, attributes = {}) => el("button", { type: "button", onclick, ...attributes }, label);

export const submit = (label, attributes = {}) => el("button", { class: "primary", ...attributes }, label);

export const panel = (title, ...children) => el("section", { class: "panel" }, el("h2", {}, title), children);

export const field = (label, attributes) =>
  el("label", { class: "field" }, el("span", {}, label), el("input", { required: true, ...attributes }));

export const chipsField = (label, attributes) => field(label, { type: "number", inputmode: "numeric", ...attributes });

/** A form whose `work` gets its values, and may give a line to show. A refusal is shown with nothing lost. */
export function form(attributes, work, ...children) {
  const note = el("p", { class: "note", role: "alert" });
  const element = el("form", attributes, children, note);
  // The answer to a first click can come before the second, and put another move under the pointer.
  element.addEventListener("click", (event) => {
    if (event.detail > 1 && event.target.closest("button")?.type === "submit") event.preventDefault();
  });
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    note.textContent = "";
    for (const input of element.elements) input.ariaInvalid = null;
    try {
      note.textContent = (await work(Object.fromEntries(new FormData(element)), element)) ?? "";
      note.classList.add("good");
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      note.textContent = error.message;
      note.classList.remove("good");
      const input = element.elements.namedItem(error.problems[0].attr ?? "");
      if (input) input.ariaInvalid = "true";
      input?.focus();
    } finally {
      element.ariaBusy = null;
    }
  });
  return element;
}

/** A button that calls the API, and says so if it fails. */
export const action = (label, work, attributes = {}) =>
  form({ class: "action" }, work, el("button", attributes, label));

/** A modal dialog, which is gone once closed. `build` is given the function that closes it. */
export function dialog(title, build) {
  const box = el("dialog", { "aria-label": title, onclose: () => box.remove() });
  const close = () => box.close();
  box.append(el("header", {}, el("h2", {}, title), button("✕", close, { "aria-label": "Close" })), build(close));
  document.querySelector("main").append(box);
  box.showModal();
}

export function confirmFirst(title, text, label, work) {
  dialog(title, (close) =>
    form(
      {},
      () => work().then(close),
      el("p", {}, text),
      el("div", { class: "row" }, submit(label), button("Cancel", close)),
    ),
  );
}

/** `redraw`, keeping the keyboard on the control with the same `data-key`, or at least in `parent`. */
export function redrawInFocus(parent, data, build) {
  const focused = parent.contains(document.activeElement) && document.activeElement;
  if (!redraw(parent, data, build) || !focused) return;
  parent.tabIndex = -1;
  const same = parent.querySelector(`[data-key="${focused.dataset.key}"]:enabled`);
  (same ?? parent).focus({ preventScroll: true });
}

/** A paged list as a table. Each column is `[heading, cell, className]`. */
export async function listing(path, columns, whenEmpty) {
  const rows = el("tbody");
  const more = action("Show more", load);
  async function load() {
    const page = await get(path);
    for (const item of page.results) {
      rows.append(el("tr", {}, columns.map(([, cell, kind]) => el("td", { class: kind }, cell(item)))));
    }
    path = nextPath(page);
    more.hidden = !path;
  }
  await load();
  if (!rows.children.length) return el("p", { class: "quiet" }, whenEmpty);
  const headings = columns.map(([heading, , kind]) => el("th", { scope: "col", class: kind }, heading));
  return el("div", { class: "listing" }, el("table", {}, el("thead", {}, el("tr", {}, headings)), rows), more);
}
