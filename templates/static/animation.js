// What moves by itself has a button that pauses it, and starts paused under reduced motion.

export const prefersStill = matchMedia("(prefers-reduced-motion: reduce)");

export function animate(button, everyMs, advance) {
  let timer = null;
  function setRunning(running) {
    clearInterval(timer);
    timer = running ? setInterval(() => document.hidden || advance(), everyMs) : null;
    button.textContent = running ? "Pause" : "Animate";
  }
  setRunning(!prefersStill.matches);
  prefersStill.onchange = () => setRunning(!prefersStill.matches);
  button.onclick = () => setRunning(!timer);
  button.hidden = false;
}
