/** A notification for a player who is looking elsewhere, and the button that asks for leave to show one. */

import { iconButton } from "../ui/icons.js";
import { toast } from "../ui/toasts.js";
import { browserMemory } from "./memory.js";

/** Phones show notifications only through a service worker. Browsers have neither on plain http. */
const POSSIBLE = "Notification" in window && "serviceWorker" in navigator;
const TAG = "moguls-move";

/** @type {Promise<ServiceWorkerRegistration> | undefined} */
let registering;

const wanted = () =>
  POSSIBLE && !!browserMemory.get("notifications") && Notification.permission === "granted";

async function register() {
  const registration = await navigator.serviceWorker.register(
    new URL("notification-worker.js", import.meta.url),
  );
  const worker = registration.installing ?? registration.waiting;
  while (worker && !registration.active && worker.state !== "redundant")
    await new Promise((resolve) => worker.addEventListener("statechange", resolve, { once: true }));
  return registration;
}

/** @param {string} title */
export function notify(title) {
  if (!wanted()) return;
  registering ??= register();
  const options = { body: "Moguls", tag: TAG, icon: "static/icon.svg", data: location.href };
  registering
    .then((registration) => registration.showNotification(title, options))
    .catch(() => {
      registering = undefined;
    });
}

export async function withdrawNotification() {
  const registration = await registering?.catch(() => undefined);
  for (const notification of (await registration?.getNotifications({ tag: TAG })) ?? []) notification.close();
}

async function turnOn() {
  const granted = (await Notification.requestPermission()) === "granted";
  browserMemory.set("notifications", granted);
  if (granted) toast("You will be notified when your move comes while this tab is hidden.");
  else
    toast(
      "The browser does not allow notifications from this site. Its site settings can change that.",
      "bad",
    );
}

function turnOff() {
  browserMemory.set("notifications", false);
  toast("Notifications are off.");
}

export function notificationButton() {
  if (!POSSIBLE) return "";
  return wanted()
    ? iconButton("bell", "Stop the notifications", turnOff)
    : iconButton("no_bell", "Notify me of my turn", turnOn);
}
