// The API's reference: its filter, and a form that sends each GET route.

const MOST_SHOWN = 20_000;
const TEXT = /^text\/|json|xml/;

const page = document.querySelector(".api");
const filter = document.getElementById("filter");

function showMatches() {
  const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
  let found = 0;
  for (const section of page.querySelectorAll("section")) {
    const before = found;
    for (const item of section.querySelectorAll("details")) {
      const parts = [section.firstElementChild, item.firstElementChild];
      const text = parts.map((part) => part.textContent.toLowerCase()).join(" ");
      item.hidden = !words.every((word) => text.includes(word));
      found += !item.hidden;
    }
    section.hidden = found === before;
    page.querySelector(`nav a[href="#${section.id}"]`).parentElement.hidden = section.hidden;
  }
  document.getElementById("start").hidden = words.length > 0;
  document.getElementById("no-match").hidden = found > 0;
  document.getElementById("matches").textContent = words.length ? `${found} found` : "";
}

function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (target?.closest("[hidden]")) {
    filter.value = "";
    showMatches();
  }
  const item = target?.closest("details");
  if (!item) return;
  item.open = true;
  target.scrollIntoView();
  item.firstElementChild.focus({ preventScroll: true });
}

function addForm(item) {
  const form = document.getElementById("try-it").content.firstElementChild.cloneNode(true);
  const blank = form.querySelector("label");
  const field = (name, place, properties) => {
    const label = blank.cloneNode(true);
    label.firstElementChild.textContent = name;
    Object.assign(label.lastElementChild, { name, ...properties }).dataset.in = place;
    return label;
  };
  const fields = [...item.querySelectorAll("[data-in=path], [data-in=query]")].map(
    ({ textContent, dataset }) =>
      field(textContent, dataset.in, { required: "required" in dataset, value: dataset.value ?? "" }),
  );
  if ("token" in item.dataset) fields.push(field("token", "header", { type: "password" }));
  blank.replaceWith(...fields);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    send(form, item.dataset.path);
  });
  item.lastElementChild.append(form);
}

async function send(form, path) {
  const [query, headers] = [new URLSearchParams(), {}];
  for (const { name, value: typed, dataset } of form.querySelectorAll("input")) {
    const value = typed.trim();
    if (dataset.in === "path") path = path.replace(`{${name}}`, encodeURIComponent(value));
    else if (value && dataset.in === "query") query.set(name, value);
    else if (value) headers.Authorization = `Bearer ${value}`;
  }
  const href = page.dataset.root + path + (query.size ? `?${query}` : "");
  const link = Object.assign(document.createElement("a"), { href, textContent: href });
  const [status, answer] = [form.querySelector("[role=status]"), form.querySelector("pre")];
  status.textContent = "Sending…";
  answer.hidden = true;
  try {
    const response = await fetch(href, { headers });
    answer.textContent = await shown(response);
    answer.hidden = false;
    status.replaceChildren(`${response.status} from `, link);
  } catch (error) {
    status.textContent = `No answer (${error.message}). Check the connection and the fields.`;
  }
}

async function shown(response) {
  const type = response.headers.get("Content-Type") ?? "";
  if (!TEXT.test(type)) {
    // It may be a whole data set.
    await response.body?.cancel();
    return `A file of type ${type}. The link above downloads it.`;
  }
  const isJson = /[/+]json/.test(type);
  const text = isJson ? JSON.stringify(await response.json(), null, 2) : await response.text();
  return text.length > MOST_SHOWN ? `${text.slice(0, MOST_SHOWN)}\n… The link above has it all.` : text;
}

filter.addEventListener("input", showMatches);
addEventListener("hashchange", () => reveal(location.hash));
// A link to the present address changes no hash.
page.addEventListener("click", ({ target }) => {
  if (location.hash && target.closest("a")?.hash === location.hash) reveal(location.hash);
});
for (const item of page.querySelectorAll("[data-path]")) {
  if (item.open) addForm(item);
  else item.addEventListener("toggle", () => addForm(item), { once: true });
}
showMatches();
reveal(location.hash);
