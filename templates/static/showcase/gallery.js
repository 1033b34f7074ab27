// Animates the tiles that are on screen. A tile's preview is fetched when it first comes near.

import { animate } from "../animation.js";
import { get, load } from "./requests.js";

const TICK_MS = 200;

const tiles = new Map();
const onScreen = new Set();

async function fill(element) {
  tiles.set(element, null);
  const [track, preview] = await Promise.all([load(element.dataset.script), get(element.dataset.preview)]);
  if (preview) tiles.set(element, track.tile(element, { preview: JSON.parse(preview) }));
}

const watcher = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    onScreen[isIntersecting ? "add" : "delete"](target);
    if (isIntersecting && !tiles.has(target)) fill(target);
  }
}, { rootMargin: "100px" });
for (const element of document.querySelectorAll(".tile")) watcher.observe(element);

animate(document.getElementById("run"), TICK_MS, () => {
  for (const element of onScreen) tiles.get(element)?.advance();
});
