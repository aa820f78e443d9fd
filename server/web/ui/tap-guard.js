/**
 * A tap never does something unseen: a control that has just appeared, moved or changed its meaning ignores
 * taps for a moment. Its meaning is its words, unless a `data-means` attribute says more or less than those.
 *
 * A key goes to the control that has the focus and not to a place, so only a change of meaning under
 * the focus stops one.
 */

const CONTROLS =
  "button, a[href], summary, [type=range], label:has([type=checkbox], [type=radio]), dialog[open]";

/** @type {WeakMap<HTMLElement, ReturnType<typeof setTimeout>>} */
const releases = new WeakMap();
/** @type {unknown[]} */
let layers = [];

/** A dialog counts for its backdrop, which closes it. @param {HTMLElement} control */
const meaningOf = (control) =>
  control.matches("dialog")
    ? ""
    : (control.dataset.means ??
      `${control.getAttribute("aria-label") ?? control.textContent} ${control.getAttribute("href")}`);

const survey = () =>
  new Map(
    [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(CONTROLS))].map((control) => [
      control,
      {
        meaning: meaningOf(control),
        box: control.getBoundingClientRect(),
        disabled: control.matches(":disabled, [aria-disabled=true], label:has(:disabled)"),
      },
    ]),
  );

/** @type {(was: DOMRect, is: DOMRect) => boolean} */
const hasMoved = (was, is) =>
  Math.abs(is.x + is.width / 2 - was.x - was.width / 2) > was.width / 2 ||
  Math.abs(is.y + is.height / 2 - was.y - was.height / 2) > was.height / 2;

/** @type {(control: HTMLElement, why: "placed" | "changed", ms: number) => void} */
function guard(control, why, ms) {
  if (control.dataset.fresh !== "changed") control.dataset.fresh = why;
  clearTimeout(releases.get(control));
  releases.set(
    control,
    setTimeout(() => delete control.dataset.fresh, ms),
  );
}

/** @param {() => unknown[]} draw Returns what lies over what. If that changes, any control may be newly in view. */
export function drawGuarded(draw) {
  const [before, layersBefore] = [survey(), layers];
  layers = draw();
  const uncovered = layers.some((layer, index) => layer !== layersBefore[index]);
  const ms = Number.parseFloat(getComputedStyle(document.body).getPropertyValue("--tap-guard"));
  for (const [control, is] of survey()) {
    const was = before.get(control);
    const changed = was && was.meaning !== is.meaning;
    if (changed && control.contains(document.activeElement)) guard(control, "changed", ms);
    else if (uncovered || !was || changed || (was.disabled && !is.disabled) || hasMoved(was.box, is.box))
      guard(control, "placed", ms);
  }
}

/** @param {MouseEvent} event */
function stopIfUnseen(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  const control = /** @type {HTMLElement | null} */ (target.closest(CONTROLS));
  const why = control?.matches("dialog") && control !== target ? undefined : control?.dataset.fresh;
  const focus = event.detail === 0 ? document.activeElement : null;
  // Enter in a form's field presses its button, whose words may follow from what was typed.
  if (focus !== target && target.closest("form")?.contains(focus)) return;
  if (why === "changed" || (why && focus !== target)) {
    event.preventDefault();
    event.stopPropagation();
  }
}

addEventListener("click", stopIfUnseen, true);
// An ignored second click would select the words around the control.
addEventListener("mousedown", (event) => {
  if (event.detail > 1 && document.querySelector("[data-fresh]")) event.preventDefault();
});
