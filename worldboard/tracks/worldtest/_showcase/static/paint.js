// How a colour is drawn: a shade and a mark of its own, so that hue alone never tells two apart.

import { SHADES } from "./shades.js";

export const HIDDEN = "mask";

const SMALLEST_MARKED_PIXELS = 6;
const ring = (r) => `M${5 - r} 5a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0z`;

// Marks are on a square of 10.
const MARKS = {
  black: null,
  blue: ring(2.2),
  brown: "M2 4h6v2H2z",
  cyan: "M5 1.8 8.2 5 5 8.2 1.8 5z",
  gold: "M5 1.5 5.9 4.1 8.5 5 5.9 5.9 5 8.5 4.1 5.9 1.5 5 4.1 4.1z",
  gray: "M2.5 2.5h5v5h-5zM3.8 3.8h2.4v2.4H3.8z",
  green: "M5 2.2 8 7.5H2z",
  magenta: "M4 2h2v6H4z",
  orange: ring(2.9) + ring(1.6),
  pink: "M2 2.8h6L5 8z",
  purple: "M2 6.6 6.6 2 8 3.4 3.4 8z",
  red: "M2 3.1 3.1 2 5 3.9 6.9 2 8 3.1 6.1 5 8 6.9 6.9 8 5 6.1 3.1 8 2 6.9 3.9 5z",
  white: "M2 2.6h6v1.4H2zM2 6h6v1.4H2z",
};
// Without those that look like a mark above, or like each other.
const LETTERS = "ABCDEFGHJKLMNPQRSTUWYZ234679abdefghkmnqrty";

const probe = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
const looks = new Map([[HIDDEN, { shade: "#394049", ink: "#8d96a1", letter: "?" }]]);
for (const [name, shade] of Object.entries(SHADES)) {
  looks.set(name, { shade, ink: inkOn(shade), mark: MARKS[name] && new Path2D(MARKS[name]) });
}

function inkOn(shade) {
  probe.fillStyle = SHADES.black;
  probe.fillRect(0, 0, 1, 1);
  probe.fillStyle = shade;
  probe.fillRect(0, 0, 1, 1);
  const [red, green, blue] = probe.getImageData(0, 0, 1, 1).data;
  return 0.3 * red + 0.59 * green + 0.11 * blue > 125 ? "#000000b0" : "#ffffffd0";
}

/** Any other name gets a letter that no colour on this page has: its initial, if that is free. */
function lookOf(name) {
  if (!looks.has(name)) {
    const taken = new Set([...looks.values()].map((look) => look.letter));
    const free = (letter) => LETTERS.includes(letter) && !taken.has(letter);
    const letter = [...name.toUpperCase(), ...LETTERS].find(free) ?? String(looks.size);
    const hue = [...name].reduce((sum, each) => (sum * 31 + each.codePointAt(0)) % 360, 0);
    const shade = CSS.supports("color", name) ? name : `hsl(${hue} 55% 55%)`;
    looks.set(name, { shade, ink: inkOn(shade), letter });
  }
  return looks.get(name);
}

/** Letters go out in the order met, so meeting grids in order keeps them the same on a reload. */
export function meet(grid) {
  for (const row of grid) row.forEach(lookOf);
}

/** Fill the canvas, whose size the styles set, with rows of colour names. Null cells stay clear. */
export function paint(canvas, grid) {
  const [rows, columns] = [grid.length, grid[0].length];
  const width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.width = Math.max(width, columns);
  const side = canvas.width / columns;
  canvas.height = Math.round(side * rows);
  const pen = canvas.getContext("2d");
  const edge = (index) => Math.round(index * side);
  const gap = side >= 9 ? 1 : 0;
  Object.assign(pen, { font: "700 7px system-ui", textAlign: "center", textBaseline: "middle" });

  grid.forEach((row, y) => row.forEach((name, x) => {
    if (name === null) return;
    const look = lookOf(name);
    const [left, top] = [edge(x), edge(y)];
    const [across, down] = [edge(x + 1) - left - gap, edge(y + 1) - top - gap];
    pen.resetTransform();
    pen.fillStyle = "#23272e";
    pen.fillRect(left, top, across + gap, down + gap);
    pen.fillStyle = look.shade;
    pen.fillRect(left, top, across, down);
    if (side < SMALLEST_MARKED_PIXELS) return;
    pen.setTransform(across / 10, 0, 0, down / 10, left, top);
    pen.fillStyle = look.ink;
    if (look.mark) pen.fill(look.mark, "evenodd");
    if (look.letter) pen.fillText(look.letter, 5, 5.4);
  }));
}
