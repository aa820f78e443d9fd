/** The service worker. It caches nothing, and only brings the game's tab forward when a notification is pressed. */

/** The type checker knows the page's globals, not a worker's. */
const worker = /** @type {any} */ (self);

/** @param {Notification} notification Its `data` is the address of the page that showed it. */
async function openGame(notification) {
  notification.close();
  /** @type {{ url: string, focus(): unknown }[]} */
  const tabs = await worker.clients.matchAll({ type: "window", includeUncontrolled: true });
  const [site] = notification.data.split("#");
  const tab = tabs.find(({ url }) => url.split("#")[0] === site);
  return tab ? tab.focus() : worker.clients.openWindow(notification.data);
}

worker.addEventListener("notificationclick", (/** @type {any} */ event) =>
  event.waitUntil(openGame(event.notification)),
);
