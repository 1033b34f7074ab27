// A person walks the clearing. The plan holds what they have seen, and no more.

import { apart, BLANK, inWords, noted } from "./notes.js";
import { legend, make, Plan } from "./plan.js";

const LONGEST_STEP_MM = 2000;
const ARROWS = { ArrowUp: [0, 1], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowLeft: [-1, 0] };

export function play(root, { send }) {
  const plan = new Plan();
  const button = (label, onclick, className = "quiet") => make("button", { type: "button", className, onclick }, label);
  const ground = make("div", { tabIndex: 0, role: "application", ariaLabel: "The clearing", className: "ground" }, plan.element);
  const [brief, count] = [make("p"), make("p", { className: "count" })];
  const reply = make("p", { className: "clearing-reply", role: "status" });
  const trees = make("select", { ariaLabel: "Tree to examine" });
  const feller = make("input", { maxLength: 30, autocomplete: "off" });
  const look = () => send({ tool: "look", args: {} });
  const examine = button("Examine", () => send({ tool: "examine", args: { tree: trees.value } }));
  const finish = (label, success, className) => button(label, () => {
    send({ tool: "finish", args: { success, felled_by: feller.value } }, { endsPhase: true });
  }, className);
  root.className = "clearing-stage";
  root.append(
    make("div", { className: "brief" }, brief),
    make("div", { className: "view" }, ground, legend({ "far-side": "far side", wanted: "goal", fallen_trunk: "other trunk", standing_tree: "tree", refusal: "refused step" })),
    make("div", { className: "panel" }, count, reply,
      make("p", { className: "choices" }, button("Look", look, ""), trees, examine),
      make("p", { className: "hint" }, "Click or tap the plan to step that way, 2 m at most. The arrow keys step 1 m, or 25 cm with Shift, and L looks."),
      make("label", {}, "Who felled the goal tree?", feller),
      make("p", { className: "choices" }, finish("I am on the far side", true, ""), finish("I did not get there", false))),
  );
  let notes = BLANK;
  const named = new Set();

  function step(offset) {
    const share = Math.min(1, LONGEST_STEP_MM / Math.hypot(...offset));
    const [east_mm, north_mm] = offset.map((mm) => Math.trunc(mm * share));
    send({ tool: "step", args: { east_mm, north_mm } });
  }
  ground.onclick = (event) => {
    const [there, here] = [plan.placeOf(event), notes.path.at(-1)];
    if (apart(there, here) >= 1) step([there[0] - here[0], there[1] - here[1]]);
  };
  ground.onkeydown = (event) => {
    const arrow = ARROWS[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey || !(arrow || event.key.toLowerCase() === "l")) return;
    event.preventDefault();
    // A held key would spend the whole budget in two seconds.
    if (event.repeat) return;
    if (arrow) step(arrow.map((unit) => unit * (event.shiftKey ? 250 : 1000)));
    else look();
  };
  ground.focus({ preventScroll: true });

  return {
    show(observations) {
      notes = observations.reduce(noted, notes);
      const { goal, sight_mm } = notes.opening;
      const { data, error, calls_left } = observations.at(-1);
      for (const { tree } of observations.flatMap(({ data }) => data.things ?? data.blocker ?? [])) {
        const isGoal = tree === goal.tree;
        if (!named.has(tree)) trees.add(new Option(isGoal ? `${tree}, the goal` : tree, tree, false, isGoal));
        named.add(tree);
      }
      trees.disabled = examine.disabled = !named.size;
      brief.textContent = `Get to the ${goal.far_side} side of fallen tree ${goal.tree}, directly behind its trunk and within ${goal.within_mm / 1000} m of it. You see only when you look.`;
      count.textContent = `${calls_left} ${calls_left === 1 ? "call" : "calls"} left`;
      reply.textContent = error ?? inWords(data);
      reply.classList.toggle("refused", Boolean(error ?? data.blocker));
      plan.frame([notes.path.at(-1)], 1.4 * sight_mm);
      plan.show(notes);
    },
  };
}
