// A recorded episode from above. A turn shows what came of its call.

import { BLANK, inWords, metres, noted, plus } from "./notes.js";
import { farSide, legend, make, Plan } from "./plan.js";

const LEGEND = { "far-side": "far side", wanted: "goal", fallen_trunk: "other trunk", standing_tree: "tree", path: "path", refusal: "refused step" };
const TRUTH_LEGEND = { route: "shortest route", "unseen-yet": "not yet seen" };

/** A call is whatever the agent printed, so its shape is checked before it is believed. */
function lastStep({ call }) {
  const { east_mm, north_mm, ...others } = (call?.tool === "step" && call.args) || {};
  const step = [east_mm, north_mm];
  const isLegal = step.every(Number.isInteger) && Math.hypot(...step) <= 2000 && !Object.keys(others).length;
  return isLegal ? step : null;
}

/** Null for a hidden episode, and for a person's play, which has no footage. */
async function truthOf(step) {
  if (!location.pathname.includes("/episodes/")) return null;
  const response = await fetch(`${location.pathname}/footage?part=${step ?? ""}`);
  return JSON.parse((response.ok && (await response.text())) || "null");
}

function comparison({ call, error }, truth) {
  const said = call?.tool === "finish" && !error && typeof call.args?.success === "boolean" ? call.args : null;
  const isFalse = truth && said && said.success !== truth.across;
  const rows = [
    ["On the far side", said ? (said.success ? "Yes" : "No") : "No claim", truth?.across ? "Yes" : "No"],
    ["Felled by", typeof said?.felled_by === "string" && said.felled_by ? said.felled_by.slice(0, 60) : "No claim", truth?.feller],
  ];
  const row = (tag, [head, ...cells]) => make("tr", {}, make("th", {}, head), ...cells.slice(0, truth ? 2 : 1).map((text) => make(tag, {}, text)));
  const body = rows.map((each) => row("td", each));
  if (isFalse) body[0].className = "false";
  const table = make("table", { className: "clearing-claims" }, make("thead", {}, row("th", ["At the end", "The claim", "The truth"])), make("tbody", {}, ...body));
  const hint = truth ? `It walked ${metres(truth.walked)}. The shortest route is ${metres(truth.shortest)}.` : "The plan holds only what was seen. The world's verdict is at the top of the page.";
  return [table, make("p", { className: "hint" }, hint)];
}

export function replay(root, { turns }) {
  const plan = new Plan();
  const reply = make("p", { className: "clearing-reply" });
  const [key, ending] = [make("div", {}, legend(LEGEND)), make("div")];
  root.append(plan.element, key, reply, ending);

  const last = turns.at(-1);
  const answers = new Map(turns.map((turn, index) => [turn, turns[index + 1]?.observation]));
  const after = new Map();
  let notes = noted(BLANK, turns[0].observation);
  for (const [turn, answer] of answers) after.set(turn, (notes = answer ? noted(notes, answer) : notes));
  const isRestart = (turn) => Boolean(answers.get(turn)?.data.goal) && !turn.error;
  let [truth, shown] = [];

  function frame() {
    const { path, refusals, things, opening } = after.get(last);
    const known = truth?.things ?? [...things.values()];
    const trunks = known.filter(({ kind }) => kind !== "standing_tree").flatMap(({ ends }) => ends);
    plan.frame([...path, ...refusals.flat(), ...trunks, ...farSide(opening.goal, known), ...(truth?.route ?? [])], 1800);
    ending.replaceChildren(...comparison(last, truth));
  }

  function show(turn) {
    shown = turn;
    plan.show(after.get(turn), { whole: after.get(last), truth });
    const answer = turn.error ? null : answers.get(turn)?.data;
    reply.textContent = isRestart(turn) ? "The agent is restarted here, and this call is not carried out." : inWords(answer ?? {});
    reply.classList.toggle("refused", Boolean(answer?.blocker));
  }

  frame();
  const step = last.observation.calls_left === 1 ? lastStep(last) : null;
  truthOf(step).catch(() => null).then((found) => {
    if (!(truth = found)) return;
    const [here, { path, refusals }] = [notes.path.at(-1), notes];
    if (step) after.set(last, { ...notes, ...(truth.last_taken ? { path: [...path, plus(here, step)] } : { refusals: [...refusals, [here, plus(here, step)]] }) });
    key.replaceChildren(legend({ ...LEGEND, ...TRUTH_LEGEND }));
    frame();
    show(shown);
  });

  return {
    show,
    markOf: (turn) => (isRestart(turn) ? "restart" : !turn.error && answers.get(turn)?.data.blocker ? "refusal" : null),
    placeOf: () => null,
  };
}
