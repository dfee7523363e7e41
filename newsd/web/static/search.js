// `data-in-place` forms: the search goes into the address, and the page is redrawn to match.

import { refresh } from "./refresh.js";

let typing;

function showInPlace(form) {
  clearTimeout(typing);
  const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value.trim()));
  history.replaceState(null, "", form.getAttribute("action") + (query.size ? `?${query}` : ""));
  refresh();
}

addEventListener("submit", (event) => {
  if (!event.target.matches("[data-in-place]")) return;
  event.preventDefault();
  showInPlace(event.target);
});

addEventListener("input", ({ target }) => {
  if (target.form?.dataset.inPlace !== "") return;
  clearTimeout(typing);
  typing = setTimeout(() => showInPlace(target.form), target.type === "search" ? 250 : 0);
});
