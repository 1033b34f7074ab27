// A person probes a dev world, tries its held-out tasks, and may give up and read its rules.

import { inline, manual } from "./manual.js";
import { code, counted, fields, folded, hint, make, trial, verdict } from "./parts.js";

const button = (label, onclick, className = "") => make("button", { type: "button", className, onclick }, label);
const sentences = (texts) => make("ul", {}, ...texts.map((text) => make("li", {}, ...inline(text))));

function editor(label, submit) {
  const area = make("textarea", { className: "alien-editor", rows: 7, spellcheck: false, autocapitalize: "off", wrap: "off", ariaLabel: label, placeholder: label });
  area.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submit();
  };
  return area;
}

function bench(world, ask) {
  const area = editor("Your probe", run);
  const count = make("span", { className: "hint" });
  const history = make("div", { className: "alien-history", role: "log", ariaLabel: "Your probes, the latest first" });
  const tally = () => {
    const bytes = new TextEncoder().encode(area.value.trim()).length;
    count.textContent = `${bytes} of ${world.max_source_bytes} bytes · ${counted(history.children.length, "probe")} so far`;
  };
  function edit(source) {
    area.value = source;
    tally();
    area.focus();
  }
  function reusable(each) {
    const shown = trial(each);
    shown.append(button("Edit this", () => edit(each.source), "link"));
    return shown;
  }
  async function run() {
    const source = area.value;
    const reply = await ask({ probe: source });
    if (reply) history.prepend(reusable({ source, feedback: reply.feedback }));
    tally();
  }
  area.value = world.examples[0].source;
  area.oninput = tally;
  tally();
  return make("section", {},
    make("h2", {}, "Probe"),
    hint(`An agent has ${world.probes_per_round} a round, and you have no limit. Ctrl+Enter runs one.`),
    area, make("p", { className: "choices" }, button("Run the probe", run), count), history,
    folded(`The ${counted(world.examples.length, "example")} that every agent gets`, ...world.examples.map(reusable)));
}

function tasks(world, ask) {
  const area = editor("Your answer", () => answer(area.value));
  const choice = make("select", { ariaLabel: "Task" });
  const [question, reply] = [make("div"), make("div", { role: "status" })];
  const drafts = new Map();
  const chosen = () => world.tasks[choice.selectedIndex];
  choice.append(...world.tasks.map(({ id, level }) => new Option(`Level ${level} · ${id}`, id)));

  /** A reply that comes after another task was chosen is dropped. */
  async function about(request, draw) {
    const task = chosen();
    const found = await ask(request(task.id));
    if (found && task === chosen()) reply.replaceChildren(...draw(found));
  }
  const answer = (text) => about((task) => ({ task, answer: text }), ({ accepted }) => [verdict(accepted, accepted ? "Right." : "Wrong. An agent would not be told.")]);
  const solve = () => about((solution) => ({ solution }), ({ witness, needs }) => [
    witness === null ? verdict(true, "It is unprovable.") : code(witness.trimEnd()),
    ...(needs.length ? [hint("It rests on these rules:"), sentences(needs)] : []),
  ]);
  function show() {
    question.replaceChildren(fields(chosen().question));
    area.value = drafts.get(chosen()) ?? "";
    reply.replaceChildren();
  }
  area.oninput = () => drafts.set(chosen(), area.value);
  choice.onchange = show;
  show();
  const refuse = world.can_refuse ? [button("It is unprovable", () => answer(null), "quiet")] : [];
  return make("section", {},
    make("h2", {}, "Try a held-out task"), choice, question, area,
    make("p", { className: "choices" }, button("Answer", () => answer(area.value)), ...refuse, button("Show a solution", solve, "link")), reply);
}

function truth(world, ask) {
  const list = make("ol", { className: "alien-rules" });
  const rules = folded(`Reveal all ${world.wrong} rules`, list);
  rules.ontoggle = async () => {
    const found = rules.open && !list.children.length && (await ask({ reveal: true }));
    if (found) list.replaceChildren(...found.rules.map(({ sentence, shown_by }) => make("li", {}, ...inline(sentence), folded("A probe that shows it", code(shown_by.trimEnd())))));
  };
  return make("section", {}, make("h2", {}, "Where the manual is wrong"), hint("Try to work it out first. Boards rank agents on another draw, which is hidden."), rules);
}

export function roam(root, { preview: world, ask }) {
  const book = folded("The manual", make("h2", { className: "unseen" }, "The manual"), manual(world.manual));
  book.open = true;
  root.append(
    make("p", { className: "lede" }, `The manual of ${world.title} is wrong in ${world.wrong} places. Find out where by probing, and then solve tasks under the true rules.`),
    make("div", { className: "alien-playground" }, book, make("div", {}, bench(world, ask), tasks(world, ask), truth(world, ask))),
  );
}
