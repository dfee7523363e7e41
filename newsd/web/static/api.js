// Calls to the API.

// Gives the answer's JSON, if it has any. Throws an error whose message is for the user.
export async function call(method, path, body) {
  const how = body instanceof File ? { body } : { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const response = await fetch(path, { method, ...how }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (response?.ok) return answer;
  throw new Error(answer?.error ?? "newsd did not answer. Check that it is running, then try again.");
}
