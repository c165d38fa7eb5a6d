import { el } from "./dom.js";
import { drawTable } from "./felt.js";

const byId = (id) => document.getElementById(id);
const steps = JSON.parse(byId("steps").textContent);
const last = steps.length - 1;
let shown = 0;

const rows = steps.map((step, n) =>
  el("li", { onclick: () => show(n) }, step.story.map((event) => el("p", {}, event.text))),
);

function show(wanted) {
  shown = Math.min(Math.max(wanted, 0), last);
  drawTable(byId("felt"), steps[shown].view);
  byId("position").textContent = `Step ${shown + 1} of ${steps.length}`;
  byId("first").disabled = byId("back").disabled = shown === 0;
  byId("last").disabled = byId("next").disabled = shown === last;
  rows.forEach((row, n) => row.setAttribute("aria-current", n === shown));
  byId("story").scrollTop = rows[shown].offsetTop - byId("story").clientHeight / 3;
}

byId("story").append(...rows);
byId("first").onclick = () => show(0);
byId("back").onclick = () => show(shown - 1);
byId("next").onclick = () => show(shown + 1);
byId("last").onclick = () => show(last);
document.addEventListener("keydown", ({ key }) => {
  if (key === "ArrowLeft" || key === "ArrowRight") show(shown + (key === "ArrowLeft" ? -1 : 1));
});
show(0);
