// Requests that report their progress, and are made again while the site is away.

const PATIENCE_SECONDS = 300;
const LONGEST_PAUSE_SECONDS = 10;
const SILENCE_MS = 120_000;

export class Refusal extends Error {
  constructor(answer) {
    super(reasonOf(answer));
    this.status = answer.status;
    this.retryAfter = Number(answer.getResponseHeader("Retry-After"));
  }

  /** A 429 that names no wait is a quota. */
  get passes() {
    return this.status === 429 ? this.retryAfter > 0 : [0, 408].includes(this.status) || this.status >= 500;
  }
}

function reasonOf(answer) {
  try {
    return JSON.parse(answer.responseText).detail;
  } catch {
    // A proxy in front of the site answers in its own way.
    if (answer.status === 413) return "A proxy in front of the site refused this size. Tell the organiser.";
    if (answer.status) return `The site answered with error ${answer.status}. Try again.`;
    return "The upload broke off. Check your connection, choose the file again, and submit it.";
  }
}

/** Gives the finished XMLHttpRequest: fetch() reports no upload progress. */
export function request(method, address, body, headers, onProgress, silenceMs = SILENCE_MS) {
  return new Promise((resolve, reject) => {
    const call = new XMLHttpRequest();
    call.open(method, address);
    call.setRequestHeader("Accept", "application/problem+json");
    for (const [name, value] of Object.entries(headers)) call.setRequestHeader(name, value);
    let watchdog;
    // A connection that died unclosed would be waited on for ever.
    const heard = () => {
      clearTimeout(watchdog);
      if (silenceMs) watchdog = setTimeout(() => call.abort(), silenceMs);
    };
    call.upload.addEventListener("progress", (event) => {
      heard();
      onProgress?.(event.loaded / event.total);
    });
    call.addEventListener("loadend", () => {
      clearTimeout(watchdog);
      if (call.status === 200) resolve(call);
      else reject(new Refusal(call));
    });
    heard();
    call.send(body);
  });
}

export async function patiently(attempt, onWaiting) {
  let waited = 0;
  for (let pause = 0.5; ; pause = Math.min(2 * pause, LONGEST_PAUSE_SECONDS)) {
    try {
      return await attempt();
    } catch (error) {
      const seconds = Math.max(error.retryAfter || 0, pause);
      waited += seconds;
      if (!error.passes || waited > PATIENCE_SECONDS) throw error;
      onWaiting();
      await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
    }
  }
}
