// The clearing from above, in millimetres, with north up.

import { nameOf, plus } from "./notes.js";

const HEADINGS = { north: [0, 1], east: [1, 0], south: [0, -1], west: [-1, 0] };
const SCALE_MM = 2000;

/** An element. Children that are strings become text, never markup. */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function draw(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

const pointsOf = (places) => places.map(([east, north]) => `${east},${-north}`).join(" ");
const line = (kind, places) => draw("polyline", { class: kind, points: pointsOf(places) });
const disc = (kind, [east, north], r) => draw("circle", { class: kind, cx: east, cy: -north, r });

function solid(thing, extra) {
  const kind = `${thing.kind} ${extra}`;
  const element = thing.kind === "fallen_trunk" ? line(kind, thing.ends) : disc(kind, thing.ends[0], thing.radius);
  if (thing.kind === "fallen_trunk") element.setAttribute("stroke-width", 2 * thing.radius);
  element.append(draw("title", {}, nameOf(thing)));
  return element;
}

/** The corners of the far side, as far as the goal's trunk is among `things`. */
export function farSide({ tree, far_side, within_mm }, things) {
  const trunk = things.find((thing) => thing.tree === tree && thing.kind === "fallen_trunk");
  const depth = HEADINGS[far_side].map((unit) => unit * within_mm);
  return trunk ? [...trunk.ends, ...trunk.ends.map((end) => plus(end, depth)).reverse()] : [];
}

export function legend(entries) {
  const items = Object.entries(entries).map(([kind, label]) => make("li", {}, make("span", { className: kind }), label));
  return make("ul", { className: "clearing-legend" }, ...items);
}

export class Plan {
  element = draw("svg", { class: "clearing-plan", role: "img", "aria-label": "The clearing from above, with north up" });

  /** Takes in the places, and a margin round them. It is never taller than wide. */
  frame(places, margin) {
    const [easts, norths] = [0, 1].map((axis) => places.map((place) => place[axis]));
    const [west, east, south, north] = [Math.min(...easts), Math.max(...easts), Math.min(...norths), Math.max(...norths)];
    const height = Math.max(north - south + 2 * margin, 0.7 * (east - west + 2 * margin));
    const width = Math.max(east - west + 2 * margin, height);
    this.box = { left: (west + east - width) / 2, top: (-south - north - height) / 2, width, height };
    this.element.setAttribute("viewBox", Object.values(this.box).join(" "));
  }

  placeOf({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(this.element.getScreenCTM().inverse());
    return [x, -y];
  }

  /** `whole` is the notes at the episode's end, and `truth` what the site knows. Both may be missing. */
  show(notes, { whole, truth } = {}) {
    const { goal, body_radius_mm, sight_mm } = notes.opening;
    const [seen, here, unit] = [[...notes.things.values()], notes.path.at(-1), this.box.width / 100];
    const cross = (at) => [1, -1].map((slope) => line("refusal", [-unit, unit].map((by) => plus(at, [by, slope * by]))));
    const refusals = ({ refusals }) => refusals.flatMap((step) => [line("refusal", step), ...cross(step[1])]);
    this.element.replaceChildren(
      ...(notes.lookout ? [disc("sight", notes.lookout, sight_mm)] : []),
      draw("polygon", { class: "far-side", points: pointsOf(farSide(goal, truth?.things ?? seen)) }),
      ...(truth?.things ?? []).map((thing) => solid(thing, "unseen-yet")),
      ...seen.map((thing) => solid(thing, thing.tree === goal.tree ? "wanted" : "")),
      line("route", truth?.route ?? []),
      draw("g", { class: "to-come" }, ...(whole ? [line("path", whole.path), ...refusals(whole)] : [])),
      line("path", notes.path),
      ...notes.path.map((place) => disc("stop", place, 0.55 * unit)),
      ...refusals(notes),
      disc("body", here, body_radius_mm),
      ...this.bearings(unit),
    );
  }

  bearings(unit) {
    const { left, top, height } = this.box;
    const [x, y] = [left + 3 * unit, top + height - 3 * unit];
    const words = (text, at) => draw("text", { x, y: at, "font-size": 2.9 * unit }, text);
    return [words("↑ north", top + 6 * unit), words("2 m", y - 1.5 * unit), line("scale", [[x, -y], [x + SCALE_MM, -y]])];
  }
}
