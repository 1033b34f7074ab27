// What the playground and the replay both draw. Whatever they are given reaches the page as text.

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export const hint = (text) => make("p", { className: "hint" }, text);
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const code = (text, className = "") => make("pre", { className: `alien-text ${className}`, tabIndex: 0 }, text);
export const folded = (summary, ...children) => make("details", {}, make("summary", {}, summary), ...children);

function written(value) {
  if (typeof value === "string") return value;
  if (value?.inputs) return `solve(${value.inputs.map((each) => JSON.stringify(each)).join(", ")}) gives ${JSON.stringify(value.output)}`;
  if (Array.isArray(value)) return value.map(written).join(typeof value[0] === "number" ? ", " : "\n");
  return JSON.stringify(value);
}

const PROSE = ["statement", "bound", "error", "syntax"];
const NAMES = { refused: "refused lines" };
const hasValue = (value) => value !== null && value.length !== 0;

/** A task or a feedback: each field that has a value, under its name. */
export function fields(object, className = "") {
  const rows = Object.entries(object).filter(([, value]) => hasValue(value)).flatMap(([name, value]) => [
    make("dt", {}, NAMES[name] ?? name.replaceAll("_", " ")),
    make("dd", { className: PROSE.includes(name) ? "prose" : "" }, written(value)),
  ]);
  return make("dl", { className: `alien-fields ${className}` }, ...(rows.length ? rows : [make("dt", {}, "no output")]));
}

export function trial({ source, feedback }) {
  const failed = feedback?.error || feedback?.accepted === false;
  const reply = feedback ? fields(feedback, `feedback${failed ? " failed" : ""}`) : hint("No feedback.");
  return make("div", { className: "alien-trial" }, code(source.trimEnd()), reply);
}

export const verdict = (isRight, text) => make("p", { className: `note${isRight ? "" : " bad"}` }, text);
