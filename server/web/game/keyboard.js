/** Playing without a pointer: the focus finds the next move by itself. */

import { dialogOpen } from "../ui/dialog.js";

// Never a trade or "Declare bankruptcy", which deserve a look first: for those, the dock itself.
const NEXT_MOVE =
  ".dock .buttons > :is(.primary[data-move]:not([data-move=accept], [data-move=offer]), [data-move=pass]):enabled";

function focusNextMove() {
  const next = document.querySelector(NEXT_MOVE) ?? document.querySelector(".dock.mine");
  if (next instanceof HTMLElement) next.focus({ preventScroll: true });
}

/** Call after drawing. When the focus has nowhere to be, it goes to the next move, so Enter plays on. */
export function keepFocusInDock() {
  const adrift = document.activeElement?.matches("body, main, .dock, .dock :disabled") ?? true;
  if (adrift && getSelection()?.isCollapsed !== false) focusNextMove();
}

document.addEventListener("keydown", (event) => {
  // A key that is held down would roll, buy and end the turn unseen.
  if (event.repeat && event.key === "Enter") event.preventDefault();
  if (event.key !== "Escape" || dialogOpen() || !document.querySelector(".dock:not(.stepper)")) return;
  /** @type {HTMLElement} */ (document.activeElement).blur();
  focusNextMove();
});
