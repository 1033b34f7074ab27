// Runs the home page's worlds. Each picture holds its square frames one under another, and
// without this script shows the first.

import { animate } from "./animation.js";

const TICK_MS = 1000 / 24;

const films = [...document.querySelectorAll(".glimpses img")];
let ticks = 0;

animate(document.getElementById("run"), TICK_MS, () => {
  const seconds = (++ticks * TICK_MS) / 1000;
  for (const film of films) {
    const frames = Math.round(film.naturalHeight / film.naturalWidth);
    const frame = Math.floor(seconds * film.dataset.framesASecond) % frames;
    if (frames > 1) film.style.objectPosition = `0 ${(100 * frame) / (frames - 1)}%`;
  }
});
