/** Any module may change its own state and ask for the page to be drawn again. */

let draw = () => {};
let due = false;
/** @type {(() => void)[]} */
const watchers = [];

/** @param {() => void} drawPage */
export function drawWith(drawPage) {
  draw = drawPage;
  redraw();
}

/** @param {() => void} watch Called after each drawing. */
export const afterDrawing = (watch) => void watchers.push(watch);

export function redraw() {
  if (due) return;
  due = true;
  queueMicrotask(() => {
    due = false;
    draw();
    for (const watch of watchers) watch();
  });
}
