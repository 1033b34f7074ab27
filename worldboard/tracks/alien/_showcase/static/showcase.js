// What the site's pages ask of the track.

export { roam } from "./playground.js";
export { replay } from "./replay.js";
