// Adds drag and drop, a progress bar and resuming to the upload form, which also works without.

import { sendInParts } from "./upload/parts.js";
import { patiently, request } from "./upload/requests.js";

const form = document.getElementById("upload");
const picker = form.elements.file;
const button = form.querySelector("button");
const drop = document.getElementById("drop");
const refusal = document.getElementById("refusal");
const sending = document.getElementById("sending");

function refuse(reason) {
  refusal.textContent = reason;
  refusal.hidden = !reason;
  if (reason) refusal.scrollIntoView({ block: "nearest" });
}

/** Says at once what the server would say only after the whole upload. */
function checkSize() {
  const tooLarge = picker.files[0]?.size > Number(form.dataset.maxBytes);
  refuse(tooLarge ? form.dataset.tooLarge : "");
  return !tooLarge;
}

function tell(words) {
  const line = sending.querySelector("p");
  if (line.textContent !== words) line.textContent = words;
}

function showProgress(share) {
  const busy = share !== null;
  sending.hidden = !busy;
  button.disabled = busy;
  sending.querySelector("progress").value = share ?? 0;
  // In steps of ten, as a screen reader speaks each change.
  tell(share < 1 ? `Uploading: ${10 * Math.floor(10 * share)}%` : "Storing the upload…");
}

const showWaiting = () => tell("The site does not answer. What has arrived is kept, and we keep trying.");

function newKey() {
  // crypto.randomUUID is missing on plain http.
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

async function send() {
  const [file, fields] = [picker.files[0], new FormData(form)];
  showProgress(0);
  // The organiser's form takes neither parts nor a key, so it is sent whole, however long it takes.
  if (!form.dataset.uploads) return request("POST", form.action, fields, {}, showProgress, 0);
  const inParts = file?.size > Number(form.dataset.partBytes);
  if (inParts) {
    for (const note of form.querySelectorAll(".interrupted")) note.hidden = true;
    const sent = await sendInParts(file, fields, form.dataset, showProgress, showWaiting);
    fields.set("name", fields.get("name").trim() || [...file.name].slice(0, 100).join(""));
    fields.delete("file");
    fields.set("upload", sent.id);
    fields.set("sha256", sent.sha256);
  }
  const headers = { "Idempotency-Key": newKey() };
  const onProgress = inParts ? undefined : showProgress;
  return patiently(() => request("POST", form.action, fields, headers, onProgress), showWaiting);
}

async function submit() {
  try {
    location.assign((await send()).responseURL);
  } catch (error) {
    showProgress(null);
    refuse(error.message);
  }
}

function choose(input, files) {
  const chosen = new DataTransfer();
  for (const file of files) chosen.items.add(file);
  if (files.length) input.files = chosen.files;
}

function takeDropped(transfer) {
  // An organiser's form has a second field, for the benchmark.toml beside the data.
  const isToml = (file) => form.elements.toml && /\.toml(\.txt)?$/i.test(file.name);
  const tomls = [...transfer.files].filter(isToml);
  const others = [...transfer.files].filter((file) => !isToml(file));
  if (transfer.items[0]?.webkitGetAsEntry()?.isDirectory) {
    refuse("That is a folder. Pack it as a zip or tar archive, and drop that.");
  } else if (others.length > 1 || tomls.length > 1) {
    refuse("That is more than one file. Pack them into one archive.");
  } else {
    choose(form.elements.toml, tomls);
    choose(picker, others);
    checkSize();
  }
}

// The whole page takes the drop: a near miss would make the browser open the file instead.
const holdsFiles = (event) => event.dataTransfer.types.includes("Files");
document.addEventListener("dragover", (event) => {
  if (!holdsFiles(event)) return;
  event.preventDefault();
  drop.classList.add("over");
});
document.addEventListener("dragleave", () => drop.classList.remove("over"));
document.addEventListener("drop", (event) => {
  if (!holdsFiles(event)) return;
  event.preventDefault();
  drop.classList.remove("over");
  takeDropped(event.dataTransfer);
});

picker.addEventListener("change", checkSize);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (checkSize()) submit();
});
// The Back button may bring the page back as it was left: busy.
window.addEventListener("pageshow", (event) => event.persisted && showProgress(null));
document.getElementById("drop-invitation").hidden = false;
