// @ts-check
// Makes a field of many buttons one stop for Tab, with arrow keys inside it.

/** @type {Record<string, [x: number, y: number]>} */
const directions = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * Returns a function to call after each update of the field.
 * @param {HTMLElement} field
 */
export function useArrowKeys(field) {
  /** @type {HTMLElement | undefined} */
  let stop;
  const buttons = () => [...field.querySelectorAll("button")];
  /** @param {HTMLElement | undefined} button */
  const moveStop = (button) => {
    stop?.setAttribute("tabindex", "-1");
    stop = button;
    stop?.setAttribute("tabindex", "0");
  };
  field.addEventListener("focusin", ({ target }) => target instanceof HTMLButtonElement && moveStop(target));
  field.addEventListener("keydown", (event) => {
    if (!stop || event.altKey || event.ctrlKey || event.metaKey) return;
    const direction = directions[event.key];
    if (direction) nearest(stop, buttons(), direction)?.focus();
    else if (event.key === "Home" || event.key === "End") buttons().at(event.key === "Home" ? 0 : -1)?.focus();
    else return;
    event.preventDefault();
  });
  return () => moveStop(stop?.isConnected ? stop : buttons()[0]);
}

/** @param {HTMLElement} from @param {HTMLElement[]} buttons @param {[number, number]} direction */
function nearest(from, buttons, [x, y]) {
  const sidewaysCost = 8;
  const origin = from.getBoundingClientRect();
  let best;
  let least = Infinity;
  for (const button of buttons) {
    const box = button.getBoundingClientRect();
    const [dx, dy] = [box.left - origin.left, box.top - origin.top];
    const ahead = dx * x + dy * y;
    const distance = ahead + sidewaysCost * Math.abs(dx * y + dy * x);
    if (ahead > 0 && distance < least) [best, least] = [button, distance];
  }
  return best;
}
