// What only the browser can do about hurried clicks.
if (!window.workbenchClicks) {
  window.workbenchClicks = true;

  // The second half of a double click would press whichever button has moved under the pointer, or undo a tick.
  const buttons = ".stButton, .stPopover, .stButtonGroup, .stCheckbox, .stExpander summary";
  document.addEventListener("click", (event) => {
    if (event.detail > 1 && event.target.closest(buttons)) {
      event.stopPropagation();
      event.preventDefault();
    }
  }, true);

  // A box hands over its text when it is left, and a refresh does not leave it.
  window.addEventListener("beforeunload", () => document.activeElement?.blur());

  // A download is made after its button is pressed, from the inputs as they then stand. This fetches it.
  // A list that a click has opened is brought into view.
  const fetched = new Set(), seen = new WeakSet();
  new MutationObserver(() => {
    const list = document.querySelector(".st-key-opened .stDataFrame");
    if (list && !seen.has(list)) {
      seen.add(list);
      list.scrollIntoView({ block: "nearest", behavior: "smooth" });
    }
    for (const button of document.querySelectorAll('[class*="st-key-ready-"] button:enabled')) {
      const name = button.closest('[class*="st-key-ready-"]').className.match(/st-key-ready-\w+/)[0];
      if (!fetched.has(name)) {
        fetched.add(name);
        button.click();
      }
    }
  }).observe(document.body, { childList: true, subtree: true });

  // Writing the workspace's name into the address must not add a step, or Back would never leave the page.
  const push = history.pushState.bind(history);
  history.pushState = (state, title, address) => {
    const samePage = new URL(address, location.href).pathname === location.pathname;
    return samePage ? history.replaceState(state, title, address) : push(state, title, address);
  };
}
