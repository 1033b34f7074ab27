// Hands a world's page to its track for free play.

import { prefersStill } from "../animation.js";
import { get, load, post } from "./requests.js";

const stage = document.getElementById("stage");
const { script, preview, roam, csrf } = stage.dataset;
const [track, film] = await Promise.all([load(script), get(preview)]);

if (film) {
  track.roam(stage, {
    preview: JSON.parse(film),
    still: prefersStill.matches,
    ask: async (body) => JSON.parse(await post(roam, csrf, body)),
  });
}
