/** The time that players have: for a move, and for coming back. */

import { client, onNewClient, stillPlaying } from "../app/connection.js";
import { countdown } from "../app/countdown.js";
import { icon } from "../ui/icons.js";
import { duration, plural, timeLeft } from "../ui/words.js";
import { html } from "../vendor/lit-html.js";
import { nameOf } from "./narration.js";

/** @import { Deadline, Scene } from "../types.js" */

export const IDLE_AFTER_TURNS = 3;
const HURRIED_SECONDS = 10;

/** A step's time for someone who has timed out. @param {number} turnSeconds */
export const hurried = (turnSeconds) => duration(Math.min(turnSeconds, HURRIED_SECONDS));

/** @type {Pick<Deadline, "missed" | "final">} This player's, kept while the others move. */
let standing = {};

onNewClient((client) => {
  /** @param {Deadline} [deadline] */
  const note = (deadline) => {
    if (deadline && deadline.seat === client.game?.seat) standing = deadline;
  };
  client.on("snapshot", ({ deadline }) => {
    standing = {};
    note(deadline);
  });
  client.on("update", ({ seat, cause, events, deadline }) => {
    const mine = seat === client.game?.seat && events[0]?.type !== "declined";
    // With one person the clock may stop instead, so only a deadline tells.
    const company = client.table?.seats.filter(({ bot, out_because }) => !bot && !out_because).length !== 1;
    if (mine) standing = cause === "clock" && company ? { missed: standing.missed ?? 1 } : {};
    note(deadline);
  });
});

/** @param {Scene} scene */
export function clock({ deadline }) {
  if (!deadline) return "";
  const seconds = Math.max(0, Math.ceil((deadline.at - Date.now()) / 1000));
  return html`<span class="clock ${seconds <= HURRIED_SECONDS ? "hurry" : ""}" role="timer" aria-label="Time left">
    ${icon("clock")}${timeLeft(seconds)}</span>`;
}

export function clockWarning() {
  if (!standing.missed || !stillPlaying()) return "";
  const text = standing.final
    ? "Last chance: move now, or you are out of the game for missing your turns."
    : `Your time ran out, so the clock moved for you. Until you move yourself you have
      ${hurried(client?.table?.settings.turn_seconds ?? 0)} a step, and missing
      ${plural(IDLE_AFTER_TURNS, "turn")} in a row puts you out.`;
  return html`<p class="problem warning" role="alert">${text}</p>`;
}

/** @param {Scene} scene */
export function absences(scene) {
  const lines = scene.seats.map(({ grace_ms }, seat) => {
    if (grace_ms === undefined || scene.state.result || scene.state.players[seat].out) return "";
    return `${nameOf(scene, seat)} is away, with ${countdown(grace_ms)} left to come back.`;
  });
  const [first, ...more] = lines.filter(Boolean);
  if (!first) return "";
  return html`<p class="quiet absence">${first}${more.length ? ` ${more.length} more away.` : ""}</p>`;
}
