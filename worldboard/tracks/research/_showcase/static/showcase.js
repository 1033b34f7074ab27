// A research episode: the command of each call with what it printed, and the workspace's diff.
// All of it is the agent's own, so it reaches the page only as text.

const DIFF_PROGRAM = "/data/changes.py";
const STOPS = { time: "out of time", memory: "out of memory", processes: "too many processes", output: "too much output", disk: "the workspace is full" };

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const textOf = (value) => (typeof value === "string" ? value : "");
const block = (className, text) => (text ? [make("pre", { className, textContent: text, tabIndex: 0 })] : []);
const hint = (text) => make("p", { className: "hint", textContent: text });

function ending({ exit_code, stopped, seconds }) {
  return stopped ? `Stopped after ${seconds} s: ${STOPS[stopped]}.` : `Exit code ${exit_code} after ${seconds} s.`;
}

/** What a call led to comes with the next observation, if there is one. */
function outcome(turn, next) {
  if (turn.error) return [];
  const { tool, args } = turn.call ?? {};
  if (tool === "finish" || tool === "quit") return [hint(tool === "quit" ? "The agent gave up." : "The agent ended its work.")];
  const typed = tool === "write_file" ? [hint(`Wrote ${textOf(args?.path)}`), ...block("typed", textOf(args?.text))] : block("typed", textOf(args?.command));
  const { result, model } = next?.observation.data ?? {};
  if (!result) return [...typed, hint("The budget of time or calls ended with this call.")];
  return [...typed, ...block("printed", result.stdout), ...block("printed logged", result.stderr), hint(`${ending(result)} Model: ${model}`)];
}

function kindOf(line) {
  if (/^(--- |\+\+\+ )(a\/|b\/|\/dev\/null)/.test(line)) return "file";
  return { "+": "added", "-": "removed", "@": "place", "#": "place" }[line[0]] ?? "";
}

async function diff() {
  const response = await fetch(`${location.pathname}/footage`);
  if (!response.ok) throw new Error(response.statusText);
  const line = await response.text();
  const { command, ran } = line ? JSON.parse(line).workshop : {};
  if (command?.argv[2] !== DIFF_PROGRAM || command.argv[0] !== "python") return [hint("There is none: the agent quit, or ran nothing.")];
  if (ran.code !== 0) return [hint("The workspace was too large to compare.")];
  const [count, ...lines] = textOf(ran.stdout).split("\n");
  if (!lines.some(Boolean)) return [hint("Nothing has changed.")];
  const rows = lines.map((text) => make("span", { className: kindOf(text), textContent: `${text}\n` }));
  return [hint(`${count}.`), make("pre", { className: "diff", tabIndex: 0 }, ...rows)];
}

export function replay(element, { turns }) {
  const terminal = element.appendChild(make("div", { className: "terminal" }));
  const changes = make("section", { className: "card changes" }, make("h2", { textContent: "What changed in the workspace" }));
  element.closest("#viewer").after(changes);
  diff().then(
    (parts) => changes.append(...parts),
    () => changes.append(hint("The diff could not be loaded. Reload the page.")),
  );
  return {
    show: (turn) => terminal.replaceChildren(...outcome(turn, turns[turns.indexOf(turn) + 1])),
    markOf: () => null,
    placeOf: ({ observation: { data } }) => `${data.seconds_left} of ${data.budget_seconds} s left`,
  };
}
