// A recorded trajectory: each probe with its feedback, then each copy's report and answers.
// A call is whatever the agent printed, so its shape is checked before it is believed.

import { inline, manual } from "./manual.js";
import { code, counted, fields, folded, hint, make, trial, verdict } from "./parts.js";

const textOf = (value) => (typeof value === "string" ? value : null);
const heading = (text) => make("h3", {}, text);

function exploring({ observation: { data }, call, error }, next) {
  const source = call?.tool === "probe" && !error ? textOf(call.args?.source) : null;
  const shown = data.shown ? [heading(`Shown ${counted(data.shown.length, "probe")}`), ...data.shown.map(trial)] : [];
  if (source === null || !data.probes_left) return [...shown, ...(call?.tool === "end_round" ? [hint(`It ended round ${data.round}.`)] : [])];
  const heard = next?.observation.data;
  return [heard?.round === data.round ? trial({ source, feedback: heard.feedback }) : code(source)];
}

function reporting({ observation: { data }, call, asides: { found, of } }) {
  const rules = call?.tool === "report" && call.args?.rules;
  if (!found) return [];
  const claims = data.questions.filter(({ id }) => rules && Object.hasOwn(rules, id)).map(({ id, text, manual: usual }) => {
    const said = JSON.stringify(rules[id]);
    const [className, word] = found.includes(id) ? ["", "right"] : said === JSON.stringify(usual) ? ["", "as the manual"] : ["bad", "wrong"];
    return make("li", {}, make("div", {}, make("code", {}, `${id}: ${said}`), make("small", {}, ...inline(text))), make("span", { className: `tag ${className}` }, word));
  });
  return [heading(`It reported ${found.length} of the ${of} rules rightly`), make("ul", { className: "rows alien-report", tabIndex: 0 }, ...claims)];
}

function answering({ observation: { data }, call, asides: { task, level } }, _next, { solved }) {
  const source = call?.tool === "answer" ? textOf(call.args?.source) : null;
  const given = call?.tool === "unprovable" ? [code("unprovable")] : source ? [code(source.trimEnd())] : [];
  const isRight = solved?.includes(task);
  const mark = task && solved ? [verdict(isRight, `${isRight ? "Right" : "Wrong"}: ${task}, level ${level}. The agent was not told.`)] : [];
  return [fields(data.task), ...given, ...mark];
}

const remembering = ({ call }) => [heading("Its notes"), code(textOf(call?.args?.notes) ?? "")];

function given({ manual: text, examples, transcript, notes, book }) {
  const lazily = (summary, draw) => {
    const details = folded(summary);
    details.addEventListener("toggle", () => details.append(...draw()), { once: true });
    return details;
  };
  return [
    lazily("The manual", () => [manual(text)]),
    lazily(counted(examples.length, "example"), () => examples.map(trial)),
    ...(transcript?.length ? [lazily(`Its transcript of ${counted(transcript.length, "probe")}`, () => transcript.map(trial))] : []),
    ...(notes === undefined ? [] : [lazily("Its notes", () => [code(notes)])]),
    ...(book ? [lazily("The open book", () => [code(book.join("\n"))])] : []),
  ];
}

const PHASES = { explore: exploring, remember: remembering, report: reporting, answer: answering };

export function replay(root, { turns }) {
  const [scene, knowledge] = [make("div", { className: "alien-scene" }), make("div")];
  root.append(scene, knowledge);
  const places = new Map();
  let process;
  turns.forEach((turn, index) => {
    if (turn.asides.stage) process = { ...turn.asides, opening: turn.observation.data, answered: 0 };
    process.answered += "task" in turn.asides;
    // The verdicts come with a copy's last turn, which a long transcript may have cut off.
    process.solved = turn.asides.solved;
    places.set(turn, { process, next: turns[index + 1] });
  });
  let shown;

  return {
    show(turn) {
      const { process, next } = places.get(turn);
      scene.replaceChildren(...PHASES[turn.observation.phase](turn, next, process));
      if (process === shown) return;
      shown = process;
      const tally = process.solved ? `This copy solved ${process.solved.length} of the ${process.answered} tasks that it got to. ` : "";
      knowledge.replaceChildren(hint(`${tally}It was given:`), ...given(process.opening));
    },
    chapterOf: (turn) => places.get(turn).process.stage,
    markOf: ({ asides, call, error }) => (asides.copy ? "report" : call?.tool === "end_round" && !error ? "round" : null),
    placeOf(turn) {
      const { stage, copy } = places.get(turn).process;
      const { round, probes_left } = turn.observation.data;
      return copy ? `copy ${copy}, ${stage}` : round ? `round ${round}, ${counted(probes_left, "probe")} left` : null;
    },
  };
}
