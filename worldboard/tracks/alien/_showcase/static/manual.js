// Draws the little Markdown that the manuals use: headings, fences, tables, lists, code and emphasis.

import { code, make } from "./parts.js";

export function inline(text) {
  return text.split(/(`[^`]+`|(?<=^|\s)\*\w[^*]*\*)/).map((piece, index) => {
    if (index % 2 === 0) return piece;
    return make(piece[0] === "`" ? "code" : "em", {}, piece.slice(1, -1));
  });
}

function table([head, , ...body]) {
  const row = (tag, line) => make("tr", {}, ...line.slice(1, -1).split(" | ").map((cell) => make(cell.trim() ? tag : "td", {}, ...inline(cell.trim()))));
  const whole = make("table", {}, make("thead", {}, row("th", head)), make("tbody", {}, ...body.map((line) => row("td", line))));
  return make("div", { className: "wide", tabIndex: 0 }, whole);
}

function block(text) {
  const lines = text.split("\n");
  const [, hashes, title] = /^(#+) (.*)/.exec(text) ?? [];
  if (hashes) return make(`h${Math.max(3, hashes.length + 1)}`, {}, ...inline(title));
  if (text.startsWith("|")) return table(lines);
  if (text.startsWith("- ")) return make("ul", {}, ...lines.map((line) => make("li", {}, ...inline(line.slice(2)))));
  return make("p", {}, ...inline(text));
}

export function manual(text) {
  const blocks = text.split(/^```.*\n?/m).flatMap((piece, index) => {
    if (index % 2) return [code(piece.trimEnd())];
    return piece.split(/\n{2,}/).map((each) => each.trim()).filter(Boolean).map(block);
  });
  return make("div", { className: "alien-manual", tabIndex: 0, role: "region", ariaLabel: "The manual" }, ...blocks);
}
