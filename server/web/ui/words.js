/** Numbers and lists as people write them. */

const numbers = new Intl.NumberFormat("en");
const lists = new Intl.ListFormat("en-GB");

/** @param {number} amount */
export const money = (amount = 0) => `$${numbers.format(amount)}`;

/** @type {(count: number, noun: string) => string} */
export const plural = (count, noun) => `${numbers.format(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {string[]} items */
export const listed = (items) => lists.format(items);

/** @param {number} seconds */
export const minutesAndSeconds = (seconds) =>
  `${Math.floor(seconds / 60)}:${`${seconds % 60}`.padStart(2, "0")}`;

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
