// What the site's pages ask of the track.

export { play } from "./play.js";
export { replay } from "./replay.js";
