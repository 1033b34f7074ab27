// The replay viewer. A turn is an observation with the call that answered it; the track draws it.
// An agent's words reach the page only as text.

import { complain, get, linesOf, load } from "./requests.js";

const TICK_MS = 200;
const LONGEST_CALL_SHOWN = 300;

const part = (id) => document.getElementById(id);
const [viewer, scrubber, run] = ["viewer", "scrubber", "run"].map(part);
const inWords = (name) => name.replaceAll("_", " ");

function turnsOf(lines) {
  const turns = [];
  let asides = {};
  for (const line of lines) {
    const turn = turns.at(-1);
    if (line.world?.type === "observation") {
      if (turn) turn.error ??= line.world.error;
      turns.push({ observation: line.world, asides });
      asides = {};
    } else if ("aside" in line) Object.assign(turn && !turn.closing ? turn.asides : asides, line.aside);
    else if (!turn) continue;
    else if ("agent" in line) turn.call = line.agent;
    else if ("lost" in line) turn.error = line.lost;
    else if (line.cut) turn.closing = "The transcript is too long to show further. The evidence has all of it.";
    else if ("restart" in line) turn.closing = "The agent was killed here, and started afresh.";
    else if ("copy" in line) turn.closing = "This process ended here, and a fresh copy of the agent started.";
    else if (line.world?.type === "end") turn.closing = "The episode ended here.";
  }
  return turns;
}

function describe(call) {
  if (call === undefined) return "No call";
  if (call === null) return "A call that is empty, or too long to show";
  const args = Object.entries(call.args ?? {}).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
  const text = typeof call.tool === "string" ? [call.tool, ...args].join(" ") : JSON.stringify(call);
  return text.length > LONGEST_CALL_SHOWN ? `${text.slice(0, LONGEST_CALL_SHOWN)}…` : text;
}

function tell(id, text) {
  part(id).textContent = text ?? "";
  part(id).hidden = !text;
}

function span(className, text) {
  return Object.assign(document.createElement("span"), { className, textContent: text });
}

/** Gives a function that marks the chapter which a turn's index lies in. */
function drawTimeline(turns, view) {
  const [counts, chapters] = [new Map(), []];
  const chapterOf = view.chapterOf ?? ((turn) => inWords(turn.observation.phase));
  turns.forEach((turn, index) => {
    const place = `${(100 * index) / Math.max(1, turns.length - 1)}%`;
    const opensPhase = chapterOf(turn) !== (index ? chapterOf(turns[index - 1]) : null);
    const kinds = [view.markOf(turn), turn.error && "error", opensPhase && index > 0 && "boundary"];
    for (const kind of kinds.filter(Boolean)) {
      part("marks").appendChild(span(`mark ${kind}`, "")).style.left = place;
      counts.set(kind, (counts.get(kind) ?? 0) + 1);
    }
    if (opensPhase) {
      const jump = Object.assign(document.createElement("button"), { className: "link", textContent: chapterOf(turn) });
      jump.onclick = () => seek(index);
      part("phases").append(jump);
      chapters.push({ first: index, jump });
    }
  });
  for (const [kind, count] of counts) {
    const entry = span("", kind === "boundary" ? "a new phase" : `${count} ${kind}${count === 1 ? "" : "s"}`);
    entry.prepend(span(`mark ${kind}`, ""));
    part("key").append(entry);
  }
  return (index) => {
    const current = chapters.findLast(({ first }) => first <= index);
    for (const each of chapters) each.jump.ariaCurrent = each === current ? "step" : null;
  };
}

let timer = null;
let show;

function setRunning(running) {
  clearInterval(timer);
  timer = running ? setInterval(advance, TICK_MS) : null;
  run.textContent = running ? "Pause" : "Play";
}

const atEnd = () => scrubber.value === scrubber.max;

function advance() {
  show(scrubber.valueAsNumber + 1);
  if (atEnd()) setRunning(false);
}

function seek(index) {
  setRunning(false);
  show(index);
}

function open(track, turns) {
  viewer.hidden = false;
  const view = track.replay(part("scene"), { turns });
  scrubber.max = turns.length - 1;
  const markChapter = drawTimeline(turns, view);
  show = (index) => {
    scrubber.value = index;
    markChapter(scrubber.valueAsNumber);
    const turn = turns[scrubber.valueAsNumber];
    const place = [`Call ${scrubber.valueAsNumber + 1} of ${turns.length}`, inWords(turn.observation.phase), view.placeOf(turn)];
    tell("place", (scrubber.ariaValueText = place.filter(Boolean).join(" · ")));
    tell("call", describe(turn.call));
    tell("refused", turn.error);
    tell("say", typeof turn.call?.say === "string" ? turn.call.say : null);
    tell("closing", turn.closing);
    view.show(turn);
  };
  scrubber.oninput = () => seek(scrubber.valueAsNumber);
  part("back").onclick = () => seek(scrubber.valueAsNumber - 1);
  part("forth").onclick = () => seek(scrubber.valueAsNumber + 1);
  run.onclick = () => {
    if (!timer && atEnd()) show(0);
    setRunning(!timer);
  };
  show(0);
}

const [track, text] = await Promise.all([load(viewer.dataset.script), get(viewer.dataset.transcript)]);
if (text !== null) {
  const turns = turnsOf(linesOf(text));
  if (turns.length) open(track, turns);
  else complain("The episode ended before the agent was shown anything, so there is nothing to replay.");
}
