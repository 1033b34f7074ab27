import { batchOf } from "./footage.js";
import { make, player } from "./player.js";

/** Null, with the reason on the page, if there is nothing to play. */
function start(element, batch, ...lead) {
  if (batch.windows?.length) return player(element, batch, ...lead);
  const why = batch instanceof Error ? `The windows could not be loaded. ${batch.message}` : "This batch has no windows.";
  element.replaceChildren(make("div", { className: "beside" }, ...lead, make("p", { className: "note caution", textContent: why })));
  return null;
}

export function embed(element, { episodes }) {
  const options = episodes.map(({ title, score }) => new Option(`${title}: ${score}`));
  const choice = make("select", { ariaLabel: "Game", onchange: open }, ...options);
  let playing;

  async function open() {
    const index = choice.selectedIndex;
    const batch = await batchOf(episodes[index].footage).catch((error) => error);
    if (index !== choice.selectedIndex) return;
    const focused = document.activeElement === choice;
    playing?.stop();
    playing = start(element, batch, choice);
    if (focused) choice.focus();
  }
  open();
}

/** The viewer's transcript leaves out long calls and has no truth, so windows come from the footage. */
export function replay(element) {
  const playing = batchOf(`${location.pathname}/footage`).catch((error) => error).then((batch) => start(element, batch));
  return {
    show: async (turn) => (await playing)?.open(turn.observation.data.window),
    markOf: () => null,
    placeOf: ({ observation: { data } }) => `window ${data.index + 1} of ${data.windows}`,
  };
}
