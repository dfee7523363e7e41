// Desktop notifications of alerts, for those who turn them on. The choice is this browser's.

import { $ } from "./dom.js";
import { toast } from "./messages.js";
import { takeUnseen } from "./storage.js";

const button = $("#notify");
const isPossible = "Notification" in window && "serviceWorker" in navigator;
const isOn = () => isPossible && Notification.permission === "granted" && localStorage.getItem("notify") === "on";

// Through the service worker, as phones allow no other way. A notification's text is never markup.
export async function notify(alerts) {
  if (!isOn()) return;
  const worker = await navigator.serviceWorker.ready;
  for (const { id, urgency, about, title, path, missed } of takeUnseen(localStorage, "notified", alerts)) {
    const options = { body: title, tag: id, data: path, icon: "/static/icon-192.png", requireInteraction: urgency === "FLASH" };
    if (!missed) await worker.showNotification(`${urgency} · ${about}`, options);
  }
}

async function toggle() {
  if (isOn()) {
    localStorage.removeItem("notify");
    toast("Notifications are off.");
  } else if (!isPossible) {
    toast("Notifications need HTTPS or localhost. On an iPhone, also add newsd to the Home Screen.", true);
  } else if ((await Notification.requestPermission()) === "granted") {
    localStorage.setItem("notify", "on");
    toast("You will be notified of alerts while newsd is open in this browser.");
  } else {
    toast("The browser has blocked notifications. Allow them in its settings for this site.", true);
  }
  showChoice();
}

function showChoice() {
  button?.setAttribute("aria-pressed", isOn());
}

button?.addEventListener("click", toggle);
addEventListener("storage", showChoice);
showChoice();
