// Redraws at each new signal.

import { $ } from "./dom.js";
import { refreshSoon } from "./refresh.js";

let stream;

// A browser allows six connections to a host, so a hidden tab gives up its stream.
function listen() {
  stream?.close();
  if (document.hidden || location.pathname === "/login") return;
  const show = (state) => Object.assign($("#live"), { textContent: state, className: `live ${state.toLowerCase()}` });
  stream = new EventSource("/api/v1/events");
  stream.addEventListener("signal", refreshSoon);
  stream.onopen = () => (show("Live"), refreshSoon());
  stream.onerror = () => {
    show("Reconnecting");
    refreshSoon();
    if (stream.readyState === EventSource.CLOSED) setTimeout(listen, 10_000);
  };
}

document.addEventListener("visibilitychange", listen);
listen();
