// Says that newsd is out of reach in place of the browser's error page, and opens the alert of a
// notification. It stores no page and no news, so nothing old can pass for current.

const CACHE = "newsd-offline";
const OFFLINE_PAGE = "/static/offline.html";
const ITS_FILES = [OFFLINE_PAGE, "/static/style.css", "/static/preferences.js", "/static/icon.svg"];

addEventListener("install", (event) => {
  skipWaiting();
  event.waitUntil(caches.open(CACHE).then((cache) => cache.addAll(ITS_FILES)));
});

addEventListener("fetch", (event) => {
  const { request } = event;
  const path = request.mode === "navigate" ? OFFLINE_PAGE : new URL(request.url).pathname;
  if (ITS_FILES.includes(path)) event.respondWith(fetch(request).catch(() => caches.match(path)));
});

addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(clients.openWindow(event.notification.data));
});
