// The server renders everything. These modules keep a page's <main> fresh and send its forms to the API.
// A template needs no script of its own, only these attributes:
//
//   id               on each card, row and fold in a list, so that a redraw knows it when it moves
//   data-keep        with an id: is left alone by a redraw, as a script fills it
//   data-refresh-s   on <main>: the longest wait between redraws, 15 unless given
//   data-unfinished  on anything about to change: redraws every two seconds while it is there
//   data-in-place    on a search form: changes the address and redraws as it is filled in, or
//                    only "on submit"
//   data-api         on a form: "METHOD /path", to which its fields go as JSON. A blank field is
//                    left out, except that PATCH sends it as null. A checkbox is true or false
//   data-list        on a field of that form: is sent as a list, split at commas outside quotes
//   data-on-change, data-confirm, data-done, data-then
//                    on that form: send at each change; ask this first; say this after; go here after

import "./double-click.js";
import "./forms.js";
import "./import-preview.js";
import "./keys.js";
import "./search.js";
import { announce } from "./announcements.js";
import { $ } from "./dom.js";
import { notify } from "./notifications.js";
import { refreshSoon } from "./refresh.js";
import { listen } from "./stream.js";

// Browsers offer service workers only over HTTPS and on this machine.
navigator.serviceWorker?.register("/static/service-worker.js", { scope: "/" }).catch(console.warn);

if ($("#live")) {
  listen(({ state, alerts }, isFirstHand) => {
    Object.assign($("#live"), { textContent: state, className: `live ${state.toLowerCase()}` });
    refreshSoon();
    announce(alerts);
    if (isFirstHand) notify(alerts);
  });
} else {
  sessionStorage.clear(); // nobody is signed in, so the tab forgets its questions and alerts
}

addEventListener("mouseover", ({ target }) => {
  if (target.matches?.("time")) target.title = new Date(target.dateTime).toLocaleString();
});
