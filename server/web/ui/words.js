/** Numbers, lists and times as people write them. */

const numbers = new Intl.NumberFormat("en");
const RIGHT_TO_LEFT =
  /[\u0590-\u08ff\u200f\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;
const lists = new Intl.ListFormat("en-GB");

/** @param {number} amount */
export const money = (amount = 0) => `$${numbers.format(amount)}`;

/** @param {number} amount */
export const signed = (amount) => `${amount < 0 ? "−" : "+"}${money(Math.abs(amount))}`;

/** @type {(count: number, noun: string) => string} */
export const plural = (count, noun) => `${numbers.format(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {string[]} items */
export const listed = (items) => lists.format(items);

/** @param {number} seconds */
export function timeLeft(seconds) {
  const two = (/** @type {number} */ part) => `${Math.floor(part % 60)}`.padStart(2, "0");
  if (seconds < 3600) return `${Math.floor(seconds / 60)}:${two(seconds)}`;
  return `${Math.floor(seconds / 3600)} h ${two(seconds / 60)}`;
}

/** A length of time in the largest unit that fits it exactly. @param {number} seconds */
export function duration(seconds) {
  const units = Object.entries({ day: 86_400, hour: 3600, minute: 60 });
  const [unit, size] = units.find(([, size]) => seconds && seconds % size === 0) ?? ["second", 1];
  return plural(seconds / size, unit);
}

/** Other people's text, kept from reordering the sentence around it if it runs right to left. @param {string} text */
export const isolated = (text) => (RIGHT_TO_LEFT.test(text) ? `\u2068${text}\u2069` : text);

/** What was typed or pasted, as one line without the hidden marks that the server refuses. @param {string} text */
export const plainLine = (text) =>
  text
    .replace(/\s+/g, " ")
    .replace(/[\p{Cc}\p{Cs}\p{Bidi_Control}]/gu, "")
    .trim();

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
