// Draws one step of a window: the truth filled, the prediction outlined, and a line between the two.

import { CONTEXT } from "./footage.js";

const USUAL_SIZE = [0.015, 0.015];
const SMALLEST = 0.007;
const LONGEST_MOVE = 0.25;

export function draw(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

const isAlive = (state) => state?.[2] > 0.5 && state.every(Number.isFinite);
/** What has left the field is held at its rim. */
const inView = ([x, y]) => [x, y].map((value) => Math.min(Math.max(value, -0.01), 1.01));

function box(role, state, size) {
  const [x, y] = inView(state);
  const [across, down] = size.map((half) => Math.max(half, SMALLEST));
  return draw("rect", { class: role, x: x - across, y: y - down, width: 2 * across, height: 2 * down, rx: 0.005 });
}

/** It breaks where the entity is dead, wraps or respawns. */
function trail(role, frames, slot) {
  const path = frames.map((frame, at) => {
    if (!isAlive(frame[slot])) return "";
    const before = frames[at - 1]?.[slot];
    const joined = isAlive(before) && Math.hypot(before[0] - frame[slot][0], before[1] - frame[slot][1]) < LONGEST_MOVE;
    return `${joined ? "L" : "M"}${inView(frame[slot])}`;
  });
  return draw("path", { class: `trail ${role}`, d: path.join("") });
}

/** Steps up to 0 are the context. */
export function shapesOf({ truth, prediction, sizes, scored }, step) {
  const real = truth?.[CONTEXT - 1 + step];
  const guess = step > 0 ? prediction?.[step - 1] : undefined;
  const layers = { scenery: [], trails: [], truth: [], prediction: [] };
  for (const slot of (real ?? guess ?? []).keys()) {
    const size = sizes?.[slot] ?? USUAL_SIZE;
    const [is, seems] = [isAlive(real?.[slot]), isAlive(guess?.[slot])];
    if (scored && !scored[slot]) {
      if (is) layers.scenery.push(box("scenery", real[slot], size));
      continue;
    }
    if (is) {
      layers.truth.push(box(guess && !seems ? "real missed" : "real", real[slot], size));
      layers.trails.push(trail("of-truth", truth.slice(Math.max(0, step), CONTEXT + step), slot));
    }
    if (seems) layers.prediction.push(box(real && !is ? "guess phantom" : "guess", guess[slot], size));
    if (is && seems) layers.trails.push(draw("path", { class: "miss", d: `M${inView(real[slot])}L${inView(guess[slot])}` }));
  }
  return Object.values(layers).flat();
}
