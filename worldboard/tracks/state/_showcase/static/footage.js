// Makes windows for the player from a batch's footage. A model's call may be any JSON.
//
// A window is {id, scenario, ends, scored, sizes, truth, prediction, errors, still, error}. `truth` has
// the context's frames and then the steps reached. A frame is a list of [x, y, alive].

export const CONTEXT = 8;
export const STEPS = 20;

function floatsOf(base64) {
  try {
    return new Float32Array(Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0)).buffer);
  } catch {
    return new Float32Array();
  }
}

function groupsOf(size, items) {
  return Array.from({ length: Math.floor(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));
}

const framesOf = (base64, entities) => groupsOf(entities, groupsOf(3, floatsOf(base64)));

function fromRows(rows, last) {
  const frames = Array.from({ length: STEPS }, () => [...last]);
  const sound = (row) => Array.isArray(row) && row.length === 5 && row.every(Number.isFinite) && row[0] in last && row[1] >= 1;
  for (const [slot, step, ...state] of (Array.isArray(rows) ? rows : []).filter(sound).sort((a, b) => a[1] - b[1])) {
    for (const frame of frames.slice(step - 1)) frame[slot] = state;
  }
  return frames;
}

function answer(windows, first, call, entities) {
  if (call?.tool === "predict") {
    const last = windows[first].truth?.[CONTEXT - 1] ?? Array(entities).fill([0, 0, 0]);
    windows[first].prediction = fromRows(call.args?.rows, last);
  } else if (call?.tool === "predict_packed") {
    groupsOf(STEPS, framesOf(call.args?.states, entities)).forEach((frames, at) => {
      if (windows[first + at]) windows[first + at].prediction = frames;
    });
  }
}

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

/** Position L1 at each step reached. */
function errorsOf({ truth, scored }, frameAt) {
  return truth.slice(CONTEXT).map((frame, step) => mean(
    frame.flatMap(([x, y], slot) => (scored[slot] ? [Math.abs(frameAt(step)[slot][0] - x) + Math.abs(frameAt(step)[slot][1] - y)] : [])),
  ));
}

export async function batchOf(address) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`The site answered ${response.status}.`);
  const [head, ...lines] = (await response.text()).split("\n").filter(Boolean).map((line) => JSON.parse(line));
  const windows = [];
  let first = 0;
  for (const line of lines) {
    if ("agent" in line) answer(windows, first, line.agent, head.entities);
    else if ("answers" in line) first = line.answers;
    else if (!line.frames) windows.push(line);
    else windows.push({ ...line, truth: framesOf(line.frames, head.entities), sizes: groupsOf(2, floatsOf(line.sizes)) });
  }
  for (const each of windows) {
    each.errors = each.truth && each.prediction ? errorsOf(each, (step) => each.prediction[step]) : [];
    each.still = each.truth ? errorsOf(each, () => each.truth[CONTEXT - 1]) : [];
    each.error = each.errors.at(-1) ?? NaN;
  }
  return { windows, total: head.windows };
}
