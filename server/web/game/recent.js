/** Finding things among the latest events. Since a snapshot brings those too, what is found outlives a reload. */

/** @import { Deal, GameEvent, Scene } from "../types.js" */

/** @param {Scene} scene */
export const thisTurn = ({ events = [] }) =>
  events.slice(events.findLastIndex(({ type }) => type === "turn_started") + 1);

/**
 * The latest offer of this turn to have been declined.
 * @param {Scene} scene
 * @returns {{ deal: Deal, answer: GameEvent & { type: "declined" }, since: GameEvent[] } | undefined}
 */
export function lastDeclined(scene) {
  const events = thisTurn(scene);
  const at = events.findLastIndex(({ type }) => type === "declined");
  const [offer, answer] = [events[at - 1], events[at]];
  if (offer?.type !== "offered" || answer.type !== "declined") return undefined;
  const { seat: from, to, give, take } = offer;
  return { deal: { from, to, give, take }, answer, since: events.slice(at + 1) };
}

/**
 * The events between the player's last turn and this one, until they roll or their cash changes again.
 * @param {Scene} scene
 * @returns {GameEvent[] | undefined} Nothing unless all of them are known.
 */
export function sinceOwnTurn(scene) {
  const { events = [], state, me } = scene;
  const outdated = thisTurn(scene).some(({ type }) => type === "rolled" || type === "paid");
  if (state.turn !== me || state.result || outdated) return undefined;
  /** @type {number[]} Where each turn began, from this one back to the one after the player's last. */
  const starts = [];
  for (let at = events.length - 1; at >= 0; at--) {
    const event = events[at];
    if (event.type !== "turn_started") continue;
    if (event.seat === me && starts.length) return events.slice(starts.at(-1), starts[0]);
    starts.push(at);
  }
  if (!scene.whole || !starts.length) return undefined;
  // No event begins the game's first turn, so its roll tells whose it was.
  const began = events.slice(0, starts.at(-1)).some((event) => event.type === "rolled" && event.seat === me);
  return events.slice(began ? starts.at(-1) : 0, starts[0]);
}
