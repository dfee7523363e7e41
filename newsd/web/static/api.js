// Calls to the API.

import { $ } from "./dom.js";

export function signInAgain() {
  location.assign(`/login?${new URLSearchParams({ to: location.pathname + location.search, why: "expired" })}`);
}

// Gives the answer's JSON, if it has any. Throws an error whose message is for the user.
export async function call(method, path, body) {
  const headers = { "Newsd-As-Of": $("main").dataset.asOf };
  if (!(body instanceof File)) [body, headers["Content-Type"]] = [JSON.stringify(body), "application/json"];
  const response = await fetch(path, { method, body, headers }).catch(() => null);
  if (response?.status === 401) {
    signInAgain();
    return new Promise(() => {}); // the page is going, so its caller has nothing more to do
  }
  const answer = await response?.json().catch(() => null);
  if (response?.ok) return answer;
  throw new Error(answer?.error ?? "newsd did not answer. Check that it is running, then try again.", { cause: answer });
}
