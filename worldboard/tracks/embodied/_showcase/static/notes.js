// What the world's replies add up to, by dead reckoning. A place is [east, north] of the start.

export const plus = ([a, b], [c, d]) => [a + c, b + d];
export const apart = ([a, b], [c, d]) => Math.hypot(a - c, b - d);
export const metres = (mm) => `${(mm / 1000).toFixed(1)}\u00a0m`;
export const nameOf = ({ kind, tree }) => `${kind.replace("_", " ")} ${tree}`;

const offsetOf = (reply) => [reply.east_mm, reply.north_mm];

export const BLANK = { path: [[0, 0]], refusals: [], things: new Map(), lookout: null };

/** The notes after one more observation. Those given are left as they are. */
export function noted(notes, { data, error }) {
  // With an error the reply is an old one, repeated.
  if (error) return notes;
  const here = notes.path.at(-1);
  if (data.goal) return { ...notes, opening: data };
  if (data.accepted) return { ...notes, path: [...notes.path, plus(here, offsetOf(data))] };
  if (data.tool === "step") return { ...notes, refusals: [...notes.refusals, [here, plus(here, offsetOf(data))]] };
  if (data.tool !== "look") return notes;
  const things = new Map(notes.things);
  for (const seen of data.things) {
    const fresh = [seen.from ?? seen, seen.to ?? seen].map((edge) => plus(here, offsetOf(edge)));
    const points = [...fresh, ...(things.get(nameOf(seen))?.ends ?? [])];
    const pairs = points.flatMap((a) => points.map((b) => [a, b]));
    const ends = pairs.reduce((best, pair) => (apart(...pair) > apart(...best) ? pair : best));
    things.set(nameOf(seen), { tree: seen.tree, kind: seen.kind, radius: seen.radius_mm, ends });
  }
  return { ...notes, things, lookout: here };
}

/** A reply, as a sentence. */
export function inWords(reply) {
  if (reply.tool === "look") return `${reply.things.length} ${reply.things.length === 1 ? "thing is" : "things are"} in sight.`;
  if (reply.tool === "examine") {
    const events = reply.history.map(({ kind, by, days_ago }) => `${kind} by ${by} ${days_ago} ${days_ago === 1 ? "day" : "days"} ago`);
    return `Tree ${reply.tree} was ${events.join(", ")}.`;
  }
  if (reply.accepted) return `Walked ${metres(Math.hypot(...offsetOf(reply)))}.`;
  if (!reply.blocker) return "";
  const { id, kind } = reply.blocker.event;
  return `Refused: ${nameOf(reply.blocker)} is in the way. It was ${kind} in event ${id}.`;
}
