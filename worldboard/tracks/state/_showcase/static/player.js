// Plays a batch's windows, one at a time. Names reach the page only as text.

import { draw, shapesOf } from "./field.js";
import { CONTEXT, STEPS } from "./footage.js";

const STEP_MS = 140;
const RESTS_AT_THE_END = 6;
const KEY = { real: "Truth", guess: "Prediction", "guess phantom": "Predicted alive, but dead", "real missed": "Alive, but predicted dead", scenery: "Not scored" };

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const lastStep = ({ truth }) => (truth ? truth.length - CONTEXT : STEPS);
const figure = (value) => (value < 1000 ? value.toFixed(3) : value.toPrecision(3));

function describe(shown, step) {
  if (step < 1) return `Context, frame ${CONTEXT + step} of ${CONTEXT}`;
  const [model, still] = [shown.errors[step - 1], shown.still[step - 1]];
  return [
    `Step ${step} of ${lastStep(shown)}`,
    Number.isFinite(model) && `position L1 ${figure(model)}`,
    Number.isFinite(still) && `copy-last ${figure(still)}`,
    !shown.prediction && "no prediction",
    !shown.truth && "the truth is hidden",
    shown.ends && step === lastStep(shown) && "the game ends",
  ].filter(Boolean).join(" · ");
}

function titleOf({ id, scenario, error }) {
  return [id, scenario?.replaceAll("_", " "), Number.isFinite(error) && `L1 ${figure(error)}`].filter(Boolean).join(" · ");
}

/** The model's and copy-last's error over the scrubber's steps. */
function sparkline(shown) {
  const top = Math.max(0.01, ...[...shown.errors, ...shown.still].filter(Number.isFinite));
  const x = (step) => (100 * (step + CONTEXT - 1)) / (lastStep(shown) + CONTEXT - 1);
  const curve = (role, values) => draw("polyline", {
    class: role,
    points: values.length ? [0, ...values].map((value, step) => `${x(step)},${96 - (92 * (value || 0)) / top}`).join(" ") : "",
  });
  const parts = [draw("rect", { width: x(0), height: 100 }), curve("model", shown.errors), curve("baseline", shown.still)];
  return draw("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": true }, ...parts);
}

function key() {
  const entry = ([role, words]) => make(
    "li",
    {},
    draw("svg", { viewBox: "0 0 10 10", "aria-hidden": true }, draw("rect", { class: role, x: 1, y: 1, width: 8, height: 8, rx: 1 })),
    words,
  );
  return make("ul", { className: "overlay-key" }, ...Object.entries(KEY).map(entry));
}

/** Returns {open(id), stop()}. `lead` is put above the choice of window. */
export function player(element, { windows, total }, ...lead) {
  const badness = ({ error }) => (Number.isNaN(error) ? Number.MAX_VALUE : error);
  const ranked = [...windows].sort((a, b) => badness(b) - badness(a));
  const choice = make("select", { ariaLabel: "Window" }, ...ranked.map((each) => new Option(titleOf(each), each.id)));
  const field = draw("svg", { class: "overlay-field", viewBox: "-0.02 -0.02 1.04 1.04", role: "img", "aria-label": "The prediction over the truth" });
  const run = make("button", { className: "quiet" });
  const scrubber = make("input", { type: "range", min: 1 - CONTEXT, ariaLabel: "Step" });
  const [spark, place] = [make("div", { className: "spark" }), make("p", { className: "place" })];
  const controls = make("div", { className: "controls" }, run, make("div", { className: "track" }, spark, scrubber));
  const cut = total > windows.length ? `These are the first ${windows.length} of the batch's ${total} windows. ` : "";
  const hint = make("p", { className: "hint", textContent: `${cut}Over the slider, the solid curve is the model's error and the dashed one copy-last's.` });
  element.replaceChildren(make("div", { className: "overlay" }, field, make("div", { className: "beside" }, ...lead, choice, controls, place, key(), hint)));
  let [timer, rested] = [null, 0];
  const shown = () => ranked[choice.selectedIndex];

  function show(step) {
    scrubber.value = step;
    field.replaceChildren(...shapesOf(shown(), scrubber.valueAsNumber));
    place.textContent = scrubber.ariaValueText = describe(shown(), scrubber.valueAsNumber);
  }

  function advance() {
    if (scrubber.value !== scrubber.max) show(scrubber.valueAsNumber + 1);
    else if (++rested % RESTS_AT_THE_END === 0) show(1 - CONTEXT);
  }

  function setRunning(running) {
    clearInterval(timer);
    timer = running ? setInterval(advance, STEP_MS) : null;
    run.textContent = running ? "Pause" : "Animate";
  }

  function open(id) {
    if (ranked.some((each) => each.id === id)) choice.value = id;
    scrubber.max = lastStep(shown());
    spark.replaceChildren(sparkline(shown()));
    show(timer ? 1 - CONTEXT : scrubber.max);
  }

  choice.onchange = () => open(choice.value);
  scrubber.oninput = () => {
    setRunning(false);
    show(scrubber.valueAsNumber);
  };
  run.onclick = () => setRunning(!timer);
  open();
  setRunning(!matchMedia("(prefers-reduced-motion: reduce)").matches);
  return { open, stop: () => setRunning(false) };
}
