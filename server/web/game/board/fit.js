/** On a phone the dock is below the board, which gives up as much room as the dock needs. */

/** Call after drawing. The style sheet uses the sum only in the layouts that need it. */
export function fitBoard() {
  const stage = /** @type {HTMLElement | null} */ (document.querySelector(".stage"));
  const dock = /** @type {HTMLElement | null} */ (document.querySelector(".dock"));
  if (stage && dock) stage.style.setProperty("--taken", `${stage.offsetTop + dock.offsetHeight}px`);
}
