// Lists kept in the browser's storage.

const MOST_IDS = 500;

export const load = (storage, key) => JSON.parse(storage.getItem(key) ?? "[]");
export const save = (storage, key, list) => storage.setItem(key, JSON.stringify(list));

// The alerts that were not yet noted under this key. They are now.
export function takeUnseen(storage, key, alerts) {
  if (!alerts.length) return [];
  const seen = load(storage, key);
  const unseen = alerts.filter(({ id }) => !seen.includes(id));
  save(storage, key, [...seen, ...unseen.map(({ id }) => id)].slice(-MOST_IDS));
  return unseen;
}
