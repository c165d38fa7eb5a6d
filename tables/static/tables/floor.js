import { ask, keepFresh } from "./polling.js";

const tiles = document.getElementById("tiles");

keepFresh(async () => {
  const fresh = document.createElement("template");
  fresh.innerHTML = await (await ask(tiles.dataset.url)).text();
  const [shown, wanted] = [[...tiles.children], [...fresh.content.children]];
  if (shown.map((tile) => tile.id).join() !== wanted.map((tile) => tile.id).join()) {
    tiles.replaceChildren(...wanted);
    return;
  }
  // A tile's heading is its link, and is left alone unless it has changed, so that a tap is never lost.
  shown.forEach((tile, n) => {
    const [heading, ...rest] = wanted[n].children;
    if (!heading || tile.isEqualNode(wanted[n])) return;
    tile.className = wanted[n].className;
    if (!tile.firstElementChild.isEqualNode(heading)) tile.firstElementChild.replaceWith(heading);
    [...tile.children].slice(1).forEach((child) => child.remove());
    tile.append(...rest);
  });
}, 1000);
