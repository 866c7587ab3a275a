// Moves the progress bars without running the page, and has the page drawn again when a job has something new to show.
// Streamlit's timed fragments cannot do this: one that meets a click blanks the page, and they pile up on a busy computer.
if (!window.workbenchProgress) {
  window.workbenchProgress = true;
  const POLL_MS = 250, QUIET_MS = 1000;

  // The analyst goes first: nothing is redrawn between a press and its answer, or under a button that is held down.
  let touched = -Infinity;
  const touch = () => touched = performance.now();
  for (const kind of ["pointerdown", "click", "keydown", "popstate"]) window.addEventListener(kind, touch, true);
  window.addEventListener("pointermove", (event) => event.buttons && touch(), true);
  const atRest = () =>
    performance.now() - touched > QUIET_MS &&
    document.querySelector("[data-test-script-state=notRunning][data-test-connection-state=CONNECTED]");

  const drawAgain = () => {
    const button = document.querySelector('[class*="st-key-again-"] button');
    button?.setAttribute("data-st-overlay-root", "true"); // or an open menu would take this for a click outside it
    button?.click();
  };

  const hasNews = async (bar) => {
    const job = await (await fetch(`progress/${bar.dataset.job}`)).json();
    if (!job.running) return true;
    bar.querySelector("span").textContent = job.words;
    bar.querySelector("progress").value = job.share;
    return job.previews >= Number(bar.dataset.preview);
  };

  const poll = async () => {
    for (const bar of document.querySelectorAll(".progress[data-job]")) {
      // A server that has stopped gives no answer, and Streamlit says so.
      if (await hasNews(bar).catch(() => false) && bar.isConnected && atRest()) drawAgain();
    }
    setTimeout(poll, POLL_MS);
  };
  poll();
}
