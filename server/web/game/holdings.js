/** Reading who owns what. Nothing here decides what is allowed. */

import { paint } from "../ui/token.js";
import { plural } from "../ui/words.js";
import { TOWER } from "./narration.js";

/** @import { Board, Scene, Side, Square } from "../types.js" */

const KIND_NAMES = /** @type {Record<string, string>} */ ({ station: "Station", farm: "Farm" });

/** @type {(board: Board, square: Square) => Board["districts"][number] | undefined} */
export const districtOf = (board, square) => board.districts.find(({ id }) => id === square.district);

/** @type {(board: Board, square: Square) => string} */
export const paintOf = (board, square) => paint(districtOf(board, square)?.colour);

/** @type {(board: Board, square: Square) => string | undefined} */
export const groupName = (board, square) => districtOf(board, square)?.name ?? KIND_NAMES[square.kind];

/** A street's district, or all the stations, or all the farms. @type {(board: Board, square: Square) => Square[]} */
export const groupOf = (board, { kind, district }) =>
  board.squares.filter((other) => other.kind === kind && other.district === district);

/** A seat's squares: streets by district, then the rest by kind. @type {(scene: Scene, seat?: number) => Square[]} */
export function squaresOf({ board, state }, seat) {
  const owned = board.squares.filter(({ at }) => state.squares[at] && state.squares[at].owner === seat);
  const rank = (/** @type {Square} */ square) => square.district ?? (square.kind === "station" ? 1000 : 1001);
  return owned.sort((a, b) => rank(a) - rank(b));
}

/** Cash, and squares at their printed prices less any loan. @type {(scene: Scene, side: Side) => number} */
export const faceValue = ({ board, state }, { cash, squares }) =>
  squares.reduce((sum, at) => {
    const { price = 0, mortgage = 0 } = board.squares[at];
    return sum + price - (state.squares[at]?.mortgaged ? mortgage : 0);
  }, cash);

/** "mortgaged", "2 homes", "tower" or nothing. @type {(scene: Scene, square: Square) => string} */
export function condition({ state }, { at }) {
  const { mortgaged, buildings } = state.squares[at] ?? {};
  if (mortgaged) return "mortgaged";
  return buildings === TOWER ? "tower" : buildings ? plural(buildings, "home") : "";
}
