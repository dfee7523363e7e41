// Shows what a chosen file would change, before it is imported.

import { signInAgain } from "./api.js";
import { $, pageOf } from "./dom.js";

async function preview(input) {
  const output = $("output", input.form);
  if (!input.files.length) return output.replaceChildren();
  try {
    const query = new URLSearchParams({ account: input.form.elements.account.value });
    const response = await fetch(`${input.dataset.preview}?${query}`, { method: "POST", body: input.files[0] });
    if (response.redirected) return signInAgain();
    const page = await pageOf(response);
    output.replaceChildren(...(response.ok ? page.body.children : [$("#problem", page)]));
  } catch {
    output.replaceChildren("The file could not be sent. It may be too large, or newsd may have stopped.");
  }
}

addEventListener("change", ({ target }) => {
  if (target.matches("[data-preview], [data-previewed]")) preview($("[data-preview]", target.form));
});
