/**
 * Asks by HTTP whether the server is still down. Firefox holds a WebSocket back for longer after each one
 * that has failed, up to a minute, but never a `fetch`.
 *
 * A blocked `fetch` fails just as one to a stopped server does. So a failure counts only if the same request
 * has worked while the server was known to be up.
 */

const ANSWER_WITHIN_MS = 1500;
const FIRST_DOUBT = 4;

export class Health {
  /** @type {string | undefined} The address of `/healthz`, once it has answered. */
  #url;
  /** How often the server has been found down in this outage. */
  #downs = 0;

  /**
   * Call it whenever the server is known to be up.
   * @param {string} socketUrl
   */
  async learn(socketUrl) {
    this.#downs = 0;
    // Only pages and workers have an origin. Node holds no socket back.
    if (this.#url || !globalThis.origin) return;
    const url = new URL("healthz", socketUrl).href.replace(/^ws/, "http");
    if (await isUp(url)) this.#url = url;
  }

  /** Whether a WebSocket would only fail. */
  async isDown() {
    if (!this.#url) return false;
    const abort = new AbortController();
    const timer = setTimeout(() => abort.abort(), ANSWER_WITHIN_MS);
    const up = await isUp(this.#url, abort.signal);
    clearTimeout(timer);
    // No answer in time may be only a slow line.
    if (up || abort.signal.aborted) return false;
    // The proxy may have changed meanwhile, so a socket is still tried, at intervals that double.
    this.#downs++;
    return this.#downs < FIRST_DOUBT || !Number.isInteger(Math.log2(this.#downs));
  }
}

/**
 * @param {string} url
 * @param {AbortSignal} [signal]
 */
async function isUp(url, signal) {
  try {
    const response = await fetch(url, { cache: "no-store", signal });
    // A proxy may answer 200 with a page of its own.
    return (await response.text()).trim() === "ok";
  } catch {
    return false;
  }
}
