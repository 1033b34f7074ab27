// Talks to the site. Every request here may be repeated safely, so a lost one is sent again.

const PATIENCE_MS = 20_000;
const LONGEST_WAIT_MS = 8000;
const ACCEPT = "application/problem+json";

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

let lasting = null;

export function complain(passing) {
  const text = lasting ?? passing;
  const trouble = document.getElementById("trouble");
  trouble.textContent = text ?? "";
  trouble.hidden = !text;
}

async function request(address, options) {
  for (let wait = 250; ; wait = Math.min(2 * wait, LONGEST_WAIT_MS)) {
    let detail = "The site does not answer.";
    try {
      const response = await fetch(address, { ...options, signal: AbortSignal.timeout(PATIENCE_MS) });
      const text = await response.text();
      if (response.ok) {
        complain(null);
        return text;
      }
      if (response.headers.get("Content-Type")?.startsWith(ACCEPT)) detail = JSON.parse(text).detail;
      if (response.status < 500) {
        complain(detail);
        return null;
      }
    } catch {
      // The network failed.
    }
    complain(`${detail} This page keeps trying.`);
    await sleep(wait);
  }
}

/** The answer's text, or null if the site has refused, which the page then says. */
export const get = (address) => request(address, { headers: { Accept: ACCEPT } });

export const post = (address, csrf, body) => request(address, {
  method: "POST",
  headers: { Accept: ACCEPT, "Content-Type": "application/json", "X-CSRFToken": csrf },
  body: JSON.stringify(body),
});

/** A track's script. A browser never asks again for one that failed, so this cannot keep trying. */
export async function load(script) {
  try {
    return await import(script);
  } catch (error) {
    lasting = "The script that draws this world did not load. Check your connection, and reload the page.";
    complain(null);
    throw error;
  }
}

export const linesOf = (text) => text.split("\n").filter(Boolean).map((line) => JSON.parse(line));
