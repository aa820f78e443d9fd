/** Where the squares of a board of any size go. Lengths are per cent of the board's side. */

const SIDES = /** @type {const} */ (["bottom", "left", "top", "right"]);
const OUTWARDS = { bottom: [0, 1], left: [-1, 0], top: [0, -1], right: [1, 0] };

/**
 * @typedef {object} Place
 * @property {typeof SIDES[number]} side
 * @property {boolean} corner
 * @property {number} x
 * @property {number} y
 * @property {number} width
 * @property {number} height
 */

/**
 * The shape of the squares between the corners, which decides how board.css sets a name in them.
 * `slim` ones have room for a single line, so they are made longer.
 * @param {number} count
 */
export function proportions(count) {
  if (count > 80) return { build: "slim", depth: 15 };
  return { build: count > 40 ? "narrow" : count > 24 ? "regular" : "wide", depth: 13.5 };
}

/**
 * Clockwise from the bottom right. Each side begins with a corner, and its other squares share the rest.
 * @param {number} count
 * @returns {Place[]}
 */
export function layOut(count) {
  const { depth } = proportions(count);
  return SIDES.flatMap((side, turns) => {
    const between = Math.round(((turns + 1) * count) / 4) - Math.round((turns * count) / 4) - 1;
    return Array.from({ length: between + 1 }, (_, index) => {
      let width = index ? (100 - 2 * depth) / between : depth;
      let height = depth;
      let [x, y] = [100 - depth - index * width, 100 - depth];
      for (let turn = 0; turn < turns; turn++) [x, y, width, height] = [100 - y - height, x, height, width];
      return { side, corner: index === 0, x, y, width, height };
    });
  });
}

/**
 * Where a token stands: the middle of its square, the way out to the road, and its spot in a crowd,
 * in tokens' widths.
 * @param {Place} place
 * @param {number} index Among the tokens there.
 * @param {number} crowd
 */
export function standing({ side, corner, x, y, width, height }, index, crowd) {
  const [outX, outY] = corner ? [0, y > 50 ? 1 : -1] : OUTWARDS[side];
  const perRow = corner || crowd > 6 ? 4 : crowd > 4 ? 3 : 2;
  const row = Math.floor(index / perRow);
  const inRow = Math.min(perRow, crowd - row * perRow);
  // A long row on a corner would hang over the board's edge.
  const inwards = corner ? Math.max(0, inRow / 2 - 1.2) * (x > 50 ? -1 : 1) : 0;
  const along = (index % perRow) - (inRow - 1) / 2 + inwards;
  return {
    x: x + width / 2,
    y: y + height / 2,
    outX,
    outY,
    crowdX: outX ? -outX * row : along,
    crowdY: outY ? -outY * row : along,
  };
}
