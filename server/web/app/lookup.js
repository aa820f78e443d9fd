/** Asking what a link leads to, which needs neither a name nor a seat. */

export const NO_SUCH_TABLE = "There is no such table. It may have ended or expired.";
const PATIENCE_MS = 10_000;

/** @typedef {import("../types.js").Table["status"] | "missing" | "unknown"} TableStatus */

/**
 * @param {string} table
 * @returns {Promise<TableStatus>} `unknown` if the server did not say.
 */
export async function tableStatus(table) {
  if (!/^[a-z\d]+$/.test(table)) return "missing";
  try {
    const response = await fetch(`tables/${table}`, { signal: AbortSignal.timeout(PATIENCE_MS) });
    if (response.status === 404) return "missing";
    return response.ok ? (await response.json()).status : "unknown";
  } catch {
    return "unknown";
  }
}
