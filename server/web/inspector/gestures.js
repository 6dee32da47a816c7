// What the pointer, fingers, wheel and keys do on the map.
import { distance } from "./camera.js";

/** In pixels: how far a press may stray and still be a click, and how near it must come to its mark. */
const MOUSE = { slack: 4, reach: 14 };
const FINGER = { slack: 14, reach: 32 };
const KEY_STRIDE = 60;

/** @type {Record<string, Point | undefined>} */
const ARROWS = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};

/**
 * @typedef {object} Actions
 * @property {(pixel: Point, reach: number, isShifted: boolean) => void} pick
 * @property {(pixel: Point, reach: number) => ((to: Point) => void) | undefined} grab Gives what moves
 *   the thing at that pixel, if there is one.
 */

/** @typedef {import("./camera.js").Camera} Camera */

const pixelOf = (/** @type {MouseEvent} */ event) => ({ x: event.offsetX, y: event.offsetY });
const tolerancesOf = (/** @type {PointerEvent} */ event) =>
  event.pointerType === "touch" ? FINGER : MOUSE;

/**
 * @param {Camera} camera
 * @param {Actions} actions
 */
function listenToPointers(camera, { pick, grab }) {
  const { canvas } = camera;
  /** @type {Map<number, Point>} Where each that is down last was. */
  const pointers = new Map();
  let isClick = false;
  /** @type {ReturnType<Actions["grab"]>} */
  let moveGrabbed;

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, pixelOf(event));
    isClick = pointers.size === 1;
    moveGrabbed = isClick ? grab(pixelOf(event), tolerancesOf(event).slack + 4) : undefined;
  });
  canvas.addEventListener("pointermove", (event) => {
    const [from, to] = [pointers.get(event.pointerId), pixelOf(event)];
    if (!from || (isClick && distance(from, to) < tolerancesOf(event).slack)) return;
    const other = [...pointers.values()].find((pixel) => pixel !== from);
    pointers.set(event.pointerId, to);
    isClick = false;
    if (other) camera.zoom((1 + distance(to, other)) / (1 + distance(from, other)), other);
    else if (moveGrabbed) moveGrabbed(to);
    else camera.slide(to.x - from.x, to.y - from.y);
  });
  canvas.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  canvas.addEventListener("pointerup", (event) => {
    const pressed = pointers.get(event.pointerId);
    pointers.delete(event.pointerId);
    if (pressed && isClick) pick(pressed, tolerancesOf(event).reach, event.shiftKey);
  });
}

/**
 * @param {KeyboardEvent} event
 * @param {Camera} camera
 * @param {Actions} actions
 * @returns {boolean} Whether the key means anything.
 */
function press({ key, shiftKey }, camera, { pick, grab }) {
  const [arrow, middle] = [ARROWS[key], camera.middle];
  if (arrow) {
    const [right, down] = [arrow.x * KEY_STRIDE, arrow.y * KEY_STRIDE];
    if (shiftKey) grab(middle, FINGER.reach)?.({ x: middle.x + right, y: middle.y + down });
    camera.slide(-right, -down);
  } else if (key === "Enter") pick(middle, Infinity, shiftKey);
  else if (key === "+" || key === "=") camera.zoom(2);
  else if (key === "-") camera.zoom(0.5);
  else return false;
  return true;
}

/**
 * @param {Camera} camera
 * @param {Actions} actions
 */
export function listenToGestures(camera, actions) {
  listenToPointers(camera, actions);
  camera.canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    camera.zoom(2 ** Math.max(-1, Math.min(1, -event.deltaY / 300)), pixelOf(event));
  });
  camera.canvas.addEventListener("keydown", (event) => {
    if (!event.ctrlKey && !event.metaKey && !event.altKey && press(event, camera, actions))
      event.preventDefault();
  });
}
