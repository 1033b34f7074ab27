// The Copy buttons. It listens on the document, since a live page brings in new ones.

const SHOWN_MS = 2000;

document.addEventListener("click", async ({ target }) => {
  const button = target.closest(".to-copy > button");
  if (!button) return;
  const [text, label] = [button.previousElementSibling, button.firstElementChild];
  try {
    await navigator.clipboard.writeText(text.textContent);
    label.textContent = "Copied";
  } catch {
    // There is no clipboard over plain http.
    getSelection().selectAllChildren(text);
    label.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  }
  setTimeout(() => (label.textContent = "Copy"), SHOWN_MS);
});
