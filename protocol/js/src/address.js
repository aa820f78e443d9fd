/** Where a server's WebSocket may be, given the address that someone wrote. */

/**
 * `/moguls/` may be a proxy's prefix or the socket's own path, and only trying tells which.
 * @param {string} url
 * @returns {string[]} The likelier first.
 */
export function socketUrls(url) {
  // A mistake here would otherwise look like a server that never answers.
  if (!/^wss?:\/\//i.test(url)) throw new TypeError(`The url must begin with ws:// or wss://, not "${url}".`);
  const given = new URL(url);
  given.hash = "";
  const below = new URL(given);
  below.pathname = given.pathname.replace(/\/?$/, "/ws");
  if (given.pathname === "/") return [below.href];
  if (given.pathname.endsWith("/ws")) return [given.href];
  return given.pathname.endsWith("/") ? [below.href, given.href] : [given.href, below.href];
}
