// On a slow link a page can be used before its modules have run. This holds what is typed or sent
// until they have, so that no text is lost and no form is sent the browser's own way.
{
  const held = new AbortController();
  const replays = [];
  const hold = (type, listener) => addEventListener(type, listener, { signal: held.signal, capture: true });

  for (const type of ["input", "change"]) {
    hold(type, (event) => {
      event.stopPropagation();
      replays.push(() => event.target.dispatchEvent(new Event(type, { bubbles: true })));
    });
  }
  hold("submit", (event) => {
    event.preventDefault();
    event.stopPropagation();
    replays.push(() => event.target.requestSubmit(event.submitter));
  });
  let hasFailed = false;
  hold("error", ({ target }) => (hasFailed ||= target instanceof HTMLScriptElement));
  addEventListener("DOMContentLoaded", () => {
    if (hasFailed) {
      const textContent = "Part of this page did not load, so it cannot update or save anything. Reload it.";
      return Object.assign(document.getElementById("offline"), { hidden: false, textContent });
    }
    held.abort();
    for (const replay of replays) replay();
  });
}
