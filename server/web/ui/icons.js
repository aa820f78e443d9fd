/** Line icons, drawn on a 24-unit grid. */

import { html } from "../vendor/lit-html.js";

const RING = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z";
const BELL = "M4.5 17.5L6.5 14v-4a5.5 5.5 0 0 1 11 0v4l2 3.5zM10.5 20.5h3";

const PATHS = {
  help: `${RING}M9.3 9.5a2.7 2.7 0 1 1 4 2.4c-.8.5-1.3 1-1.3 1.9M12 17v.1`,
  close: "M6 6l12 12M18 6L6 18",
  check: "M5 13l4.5 4.5L19 7",
  plus: "M12 5v14M5 12h14",
  light:
    "M12 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM12 2v2M12 20v2M2 12h2M20 12h2M5 5l1.4 1.4M17.6 17.6L19 19M5 19l1.4-1.4M17.6 6.4L19 5",
  dark: "M20 14.5A8.5 8.5 0 1 1 9.5 4 7 7 0 0 0 20 14.5z",
  flag: "M6 21V4h12l-2.5 4L18 12H6",
  leave: "M10 4H5v16h5M10 12h11M17 8l4 4-4 4",
  link: "M10 14l4-4M11 7l1.5-1.5a4.2 4.2 0 0 1 6 6L17 13M13 17l-1.5 1.5a4.2 4.2 0 0 1-6-6L7 11",
  send: "M12 19V5M6 11l6-6 6 6",
  trade: "M4 8h15M15 4l4 4-4 4M20 16H5M9 12l-4 4 4 4",
  sound: "M4 9.5h3.5L12 5v14l-4.5-4.5H4zM15.5 9a4 4 0 0 1 0 6M18 6a8 8 0 0 1 0 12",
  silent: "M4 9.5h3.5L12 5v14l-4.5-4.5H4zM16 9.5l5 5M21 9.5l-5 5",
  bell: BELL,
  no_bell: `${BELL}M4 3l16 18`,
  chat: "M4 5h16v11h-9l-4 4v-4H4z",
  clock: `${RING}M12 7v5l3 2`,
  away: "M3 9.5a13 13 0 0 1 18 0M7 14a7.5 7.5 0 0 1 10 0M12 19v.1M4 3l16 18",
  eye: "M2 12s3.5-7 10-7 10 7 10 7-3.5 7-10 7S2 12 2 12zM12 9.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5z",
  bot: "M5 8h14v11H5zM12 8V4M9.5 12.5v1.5M14.5 12.5v1.5M2 13v2M22 13v2",
  person: "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM4 21a8 6 0 0 1 16 0",
  friends:
    "M9 5a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7zM2 20a7 5 0 0 1 14 0M16 5.5a3.5 3.5 0 0 1 0 6M19 15.5c2 1 3 2.5 3 4.5",
  bolt: "M13 2L5 14h6l-1 8 9-12h-6z",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  first: "M6 5v14M18 5l-8 7 8 7",
  back: "M15 5l-7 7 7 7",
  next: "M9 5l7 7-7 7",
  last: "M18 5v14M6 5l8 7-8 7",
  play: "M7 4l13 8-13 8z",
  pause: "M8 5v14M16 5v14",
  home: "M4 20v-9l8-7 8 7v9z",
  lock: "M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3",
  payday: `${RING}M14.7 9.3C14.3 8.5 13.3 8 12 8c-3.5 0-3.5 3.5 0 4s3.5 4 0 4c-1.3 0-2.3-.5-2.7-1.3M12 6v2M12 16v2`,
  station: "M6 6a3 3 0 0 1 3-3h6a3 3 0 0 1 3 3v11H6zM6 10.5h12M9.5 14v.1M14.5 14v.1M9 17l-2.5 4M15 17l2.5 4",
  farm: "M12 10v11M8.5 21h7M12 10V2.5M12 10l6.5 4M12 10l-6.5 4",
  tax: "M6 3h12v18l-3-2-3 2-3-2-3 2zM9.5 8h5M9.5 12h5",
  headline: "M3 5h18v14H3zM6.5 9h11M6.5 12.5h4v3h-4zM14 12.5h3.5M14 15.5h3.5",
  block_party: "M2 6q10 5 20 0M3 7l1.5 8 4-6.5M9 8.5l3 9 3-9M15.5 8.5l4 6.5L21 7",
  jam: "M3 17v-5l2.5-6h13l2.5 6v5zM3 12h18M7 14.5v.1M17 14.5v.1M6 17v2.5M18 17v2.5",
  park: "M12 22V11M12 15l2.5-2M8 17a4 4 0 0 1-1-7.8 5.1 5.1 0 1 1 10 0 4 4 0 0 1-1 7.8z",
  road_works: "M3 20h18M6 20l4.5-16h3L18 20M9 10h6M7.5 15h9",
  green_light: "M8 2h8v20H8zM12 6.5v.1M12 11v.1M12 15.5a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3z",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export const icon = (name) =>
  html`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=${PATHS[name] ?? ""}></path></svg>`;

/** @type {(name: IconName, label: string, press: () => unknown, disabled?: boolean) => unknown} */
export const iconButton = (name, label, press, disabled = false) =>
  html`<button type="button" class="round" aria-label=${label} title=${label} ?disabled=${disabled}
    @click=${() => press()}>${icon(name)}</button>`;
