// @ts-check
// Makes a double click one press. The first click may remove a row, or open or close
// the dialog, and the second would then hit a button that the owner has never seen.

const longestGap = 600; // milliseconds
const furthestSlip = 24; // pixels

/** @type {{time: number, x: number, y: number, acts: boolean} | undefined} */
let last;

/** @param {MouseEvent} click @param {boolean} acts */
function isRepeat(click, acts) {
  if (!last) return false;
  const isSoon = click.timeStamp - last.time < longestGap;
  if (click.detail === 0) return isSoon && acts && last.acts; // by the keyboard, which has no place
  return (isSoon || click.detail > 1) && Math.hypot(click.clientX - last.x, click.clientY - last.y) < furthestSlip;
}

export function ignoreDoublePresses() {
  // Nor does that button get the focus, where Enter would press it.
  document.addEventListener("mousedown", (press) => isRepeat(press, false) && press.preventDefault(), { capture: true });
  document.addEventListener("click", (click) => {
    const target = /** @type {Element} */ (click.target);
    const acts = target.closest("[data-action]") !== null;
    if (isRepeat(click, acts)) {
      click.preventDefault();
      click.stopPropagation();
      return;
    }
    const changesPage = target.closest("button:not([aria-pressed])") !== null || target instanceof HTMLDialogElement;
    last = changesPage ? { time: click.timeStamp, x: click.clientX, y: click.clientY, acts } : undefined;
  }, { capture: true });
  document.addEventListener("keydown", (key) => {
    if (key.key !== "Enter" && key.key !== " ") last = undefined;
    else if (key.repeat && key.target instanceof HTMLButtonElement) key.preventDefault();
  }, { capture: true });
}
