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
  const isFlat = Array.isArray(value) && value.length && value.every((each) => typeof each !== "number");
  return isFlat ? value.map(written).join("\n") : JSON.stringify(value);
}

/** A task or a feedback: each field that has a value, under its name. */
export function fields(object, className = "") {
  const rows = Object.entries(object).filter(([, value]) => value !== null).flatMap(([name, value]) => [
    make("dt", {}, name.replaceAll("_", " ")),
    make("dd", {}, written(value)),
  ]);
  return make("dl", { className: `alien-fields ${className}` }, ...rows);
}

export function trial({ source, feedback }) {
  const reply = feedback ? fields(feedback, "feedback") : hint("No feedback.");
  return make("div", { className: "alien-trial" }, code(source.trimEnd()), reply);
}

export const verdict = (isRight, text) => make("p", { className: `note${isRight ? "" : " bad"}` }, text);
