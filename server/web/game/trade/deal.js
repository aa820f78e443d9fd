/** Comparing deals, and saying what one would bring about. */

import { token } from "../../ui/token.js";
import { listed } from "../../ui/words.js";
import { html } from "../../vendor/lit-html.js";
import { groupName, groupOf } from "../holdings.js";
import { subject } from "../narration.js";

/** @import { Deal, Scene, Side } from "../../types.js" */

/** @type {Side} */
export const NOTHING = { cash: 0, squares: [], cards: 0 };

/** @type {(a: Side, b: Side) => boolean} */
const sameSide = (a, b) =>
  a.cash === b.cash &&
  a.cards === b.cards &&
  a.squares.length === b.squares.length &&
  a.squares.every((at) => b.squares.includes(at));

/** @type {(a: Pick<Deal, "give" | "take">, b: Pick<Deal, "give" | "take">) => boolean} */
export const sameTerms = (a, b) => sameSide(a.give, b.give) && sameSide(a.take, b.take);

/** @param {Deal} deal */
export const isEmpty = (deal) => sameTerms(deal, { give: NOTHING, take: NOTHING });

/**
 * The districts that a deal would make whole, which is what most deals are about.
 * @type {(scene: Scene, deal: Deal) => unknown}
 */
export function outcome(scene, { from, to, give, take }) {
  const { board, state } = scene;
  const ownerAfter = (/** @type {number} */ at) =>
    give.squares.includes(at) ? to : take.squares.includes(at) ? from : state.squares[at]?.owner;
  /** @type {(seat: number, gained: number[]) => unknown} */
  const completed = (seat, gained) => {
    const districts = gained
      .map((at) => board.squares[at])
      .filter((square) => square.kind === "street")
      .filter((street) => groupOf(board, street).every(({ at }) => ownerAfter(at) === seat))
      .map((street) => groupName(board, street) ?? street.name);
    if (!districts.length) return "";
    return html`<p class="outcome">${token(scene.seats, seat)}
      <span>${subject(scene, seat)} would own all of <b>${listed([...new Set(districts)])}</b>.</span></p>`;
  };
  return [completed(to, give.squares), completed(from, take.squares)];
}
