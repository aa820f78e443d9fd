// Calls to the admin API. The token lasts as long as the tab, and is never put in a URL.

const KEY = "moguls-admin-token";
const TIMEOUT_MS = 20_000;

export class WrongToken extends Error {}

export const hasToken = () => sessionStorage.getItem(KEY) !== null;
export const forgetToken = () => sessionStorage.removeItem(KEY);
export const keepToken = (/** @type {string} */ token) => sessionStorage.setItem(KEY, token);

/**
 * A GET, or with a `body` a POST. Throws an error whose message is for the operator.
 * @param {string} path
 * @param {object} [body]
 */
export async function call(path, body) {
  const response = await fetch(`admin/api/${path}`, {
    headers: { Authorization: `Bearer ${sessionStorage.getItem(KEY)}` },
    signal: AbortSignal.timeout(TIMEOUT_MS),
    ...(body && { method: "POST", body: JSON.stringify(body) }),
  }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (response.ok) return response.json();
  if (response.status === 401) throw new WrongToken("That is not the admin token.");
  const type = response.headers.get("Content-Type") ?? "";
  if (type.includes("json")) throw new Error((await response.json()).message);
  throw new Error(type.includes("plain") ? await response.text() : `The answer was ${response.status}.`);
}
