// Tooltips. A mark is an element with `data-tip`, whose words are in its title. They show under a
// pointer or a finger, and by the arrow keys once the [data-chart] around them has the focus.

const REACH_PX = 24;
const GAP_PX = 8;
const TIP_ID = "chart-tip";

let tip = null;
let shown = null;
// Closed with Escape, it stays closed while the pointer rests on it.
let dismissed = null;
const lastShown = new WeakMap();

const marksOf = (chart) => [...chart.querySelectorAll("[data-tip]")].filter((mark) => mark.getClientRects().length);
const boxOf = (mark) => (mark.querySelector(".point") ?? mark).getBoundingClientRect();

// Takes the title away, or the browser would show it as well.
function wordsOf(mark) {
  const title = mark.querySelector(":scope > title");
  if (title) {
    // The words stay in the page, as live.js tells a change by them.
    const description = document.createElementNS(title.namespaceURI, "desc");
    description.textContent = mark.dataset.tip = title.textContent;
    title.replaceWith(description);
  } else if (mark.title) {
    mark.dataset.tip = mark.title;
    mark.removeAttribute("title");
  }
  return mark.dataset.tip.trim();
}

function theTip() {
  if (!tip) {
    tip = Object.assign(document.createElement("div"), { id: TIP_ID });
    tip.setAttribute("aria-live", "polite");
    document.body.append(tip);
  }
  return tip;
}

function place() {
  if (!shown) return;
  if (!shown.isConnected) return hide();
  const [mark, box] = [boxOf(shown), tip.getBoundingClientRect()];
  const lastLeft = document.documentElement.clientWidth - box.width - GAP_PX;
  const left = Math.max(GAP_PX, Math.min(mark.left + (mark.width - box.width) / 2, lastLeft));
  const above = mark.top - box.height - GAP_PX;
  const top = above >= 0 ? above : mark.bottom + GAP_PX;
  tip.style.translate = `${Math.round(left)}px ${Math.round(top)}px`;
}

function show(mark) {
  if (mark === shown) return;
  hide();
  if (!mark) return;
  const [heading, ...rest] = wordsOf(mark).split("\n");
  const words = document.createElement("div");
  words.append(Object.assign(document.createElement("b"), { textContent: `${heading} ` }), rest.join("\n"));
  words.setAttribute("role", "tooltip");
  theTip().replaceChildren(words);
  shown = mark;
  mark.classList.add("is-shown");
  const chart = mark.closest("[data-chart]");
  if (chart) lastShown.set(chart, mark);
  place();
}

function hide() {
  shown?.classList.remove("is-shown");
  shown = null;
  tip?.replaceChildren();
}

// A dot is smaller than a fingertip, so the nearest within reach counts.
function markAt({ target, clientX, clientY }) {
  let [nearest, least] = [target.closest?.("[data-tip]") ?? null, REACH_PX];
  for (const point of target.closest?.("[data-points]")?.querySelectorAll("[data-tip] .point") ?? []) {
    const box = point.getBoundingClientRect();
    const distance = Math.hypot(box.left + box.width / 2 - clientX, box.top + box.height / 2 - clientY);
    if (distance <= least) [nearest, least] = [point.closest("[data-tip]"), distance];
  }
  return nearest;
}

function indexAfter(key, index, count, chart) {
  const columns = Number(chart.dataset.chart);
  const scrolls = getComputedStyle(chart).overflowX === "auto" && chart.scrollWidth > chart.clientWidth;
  // Where a wide table has one mark in a row, left and right are still needed to scroll it.
  const sideways = scrolls && columns === 1 ? {} : { ArrowLeft: -1, ArrowRight: 1 };
  const step = { ...sideways, ArrowUp: -columns, ArrowDown: columns }[key];
  if (!step) return { Home: 0, End: count - 1 }[key];
  if (index < 0) return 0;
  return index + step >= 0 && index + step < count ? index + step : index;
}

document.addEventListener("pointermove", (event) => {
  if (event.pointerType === "touch") return;
  const mark = markAt(event);
  if (mark !== dismissed) dismissed = null;
  if (!dismissed) show(mark);
});
document.addEventListener("pointerup", (event) => show(markAt(event)));
document.documentElement.addEventListener("pointerleave", (event) => event.pointerType === "touch" || hide());

document.addEventListener("focusin", ({ target }) => {
  if (!target.matches("[data-chart]:focus-visible")) return;
  const [marks, last] = [marksOf(target), lastShown.get(target)];
  show(marks.includes(last) ? last : marks[0]);
});
document.addEventListener("focusout", ({ target }) => target.contains(shown) && hide());

document.addEventListener("keydown", (event) => {
  const chart = event.target;
  if (event.key === "Escape") {
    dismissed = shown;
    return hide();
  }
  if (!chart.matches("[data-chart]") || event.altKey || event.ctrlKey || event.metaKey) return;
  const marks = marksOf(chart);
  const mark = marks[indexAfter(event.key, marks.indexOf(lastShown.get(chart)), marks.length, chart)];
  if (!mark) return;
  event.preventDefault();
  (mark.querySelector(".point") ?? mark).scrollIntoView({ block: "nearest", inline: "nearest" });
  show(mark);
});

document.addEventListener("scroll", place, { capture: true, passive: true });
addEventListener("resize", place);
