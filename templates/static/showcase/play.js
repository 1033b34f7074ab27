// Carries a person's calls to the judge in order. One request is under way at a time, and the
// calls made meanwhile go together in the next. Each says how many came before it, so the site
// can tell a repeat.

import { get, linesOf, load, post } from "./requests.js";

const MOST_AT_ONCE = 200;

const stage = document.getElementById("stage");
const { script, transcript, csrf } = stage.dataset;
const waiting = [];
let view, observation;
let answered = 0;
let [sending, closed] = [false, false];

const isQuit = ({ tool }) => tool === "quit";

/** Show what the judge has said. False means that the episode is over. */
function take(lines) {
  const messages = lines.flatMap((line) => line.world ?? []);
  if (messages.at(-1)?.type === "end") {
    location.reload();
    return false;
  }
  answered += lines.filter((line) => "agent" in line).length;
  const observations = messages.filter(({ type }) => type === "observation");
  const last = observations.at(-1);
  // What was meant for one phase must not spend the calls of the next.
  if (last.phase !== observation?.phase) waiting.splice(0, Infinity, ...waiting.filter(isQuit));
  closed &&= waiting.length > 0;
  observation = last;
  view.show(observations);
  return true;
}

async function flush() {
  sending = true;
  while (waiting.length) {
    const calls = waiting.slice(0, MOST_AT_ONCE);
    const text = await post(transcript, csrf, { after: answered, calls });
    waiting.splice(0, calls.length);
    if (text === null || !take(linesOf(text))) return;
  }
  sending = false;
}

/** A call is dropped if the phase is ending, or if it would leave fewer than `spare` calls. */
function send(call, { endsPhase = false, spare = 0 } = {}) {
  if (!isQuit(call) && (closed || waiting.length + spare >= observation.calls_left)) return;
  closed = endsPhase;
  waiting.push(call);
  if (!sending) flush();
}

const [track, text] = await Promise.all([load(script), get(transcript)]);
if (text !== null) {
  const lines = linesOf(text);
  const start = lines[0].world;
  document.getElementById("instructions").textContent = start.instructions;
  document.getElementById("quit").onclick = () => send({ tool: "quit", args: {} }, { endsPhase: true });
  view = track.play(stage, { start, send });
  take(lines);
}
