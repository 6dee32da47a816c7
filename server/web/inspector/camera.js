// Which part of the world the map shows, and moving that by pointer, wheel and keys.

const CLICK_SLACK = 4;
const LEAST_SCALE = 1e-6;
const MOST_SCALE = 1e30;

export class Camera {
  /** @type {Point} */
  center = { x: 0, y: 0 };
  /** World units to a CSS pixel. */
  scale = 1;
  /** @type {Map<number, Point>} Where each pointer that is down last was. */
  #pointers = new Map();
  #travel = 0;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {() => void} onMove
   * @param {(pixel: Point) => void} onClick
   */
  constructor(canvas, onMove, onClick) {
    this.canvas = canvas;
    this.onMove = onMove;
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      if (this.#pointers.size === 0) this.#travel = 0;
      this.#pointers.set(event.pointerId, pixelOf(event));
    });
    canvas.addEventListener("pointermove", (event) => this.#drag(event));
    canvas.addEventListener("pointercancel", (event) => this.#pointers.delete(event.pointerId));
    canvas.addEventListener("pointerup", (event) => {
      if (this.#pointers.delete(event.pointerId) && this.#travel < CLICK_SLACK)
        onClick(pixelOf(event));
    });
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoom(2 ** Math.max(-1, Math.min(1, -event.deltaY / 300)), pixelOf(event));
    });
    canvas.addEventListener("keydown", (event) => this.#press(event));
  }

  /** @returns {Point} */
  get middle() {
    return { x: this.canvas.clientWidth / 2, y: this.canvas.clientHeight / 2 };
  }

  /** @param {Point} place */
  toPixel({ x, y }) {
    const middle = this.middle;
    return {
      x: middle.x + (x - this.center.x) / this.scale,
      y: middle.y - (y - this.center.y) / this.scale,
    };
  }

  /** @param {Point} pixel */
  toPlace({ x, y }) {
    const middle = this.middle;
    return {
      x: this.center.x + (x - middle.x) * this.scale,
      y: this.center.y - (y - middle.y) * this.scale,
    };
  }

  /**
   * @param {Point} center
   * @param {number} scale
   */
  look(center, scale = this.scale) {
    this.center = { x: center.x, y: center.y };
    this.scale = Math.max(LEAST_SCALE, Math.min(MOST_SCALE, scale));
    this.onMove();
  }

  /**
   * @param {Point} center
   * @param {Point} reach How far from it must be in sight, along each axis.
   */
  frame(center, reach) {
    this.look(center, 1.08 * Math.max(reach.x / this.middle.x, reach.y / this.middle.y));
  }

  /**
   * @param {number} factor
   * @param {Point} pixel What is under it stays there.
   */
  zoom(factor, pixel = this.middle) {
    const fixed = this.toPlace(pixel);
    const { x, y } = this.center;
    this.look(
      { x: fixed.x + (x - fixed.x) / factor, y: fixed.y + (y - fixed.y) / factor },
      this.scale / factor,
    );
  }

  /**
   * @param {number} right
   * @param {number} down
   */
  #slide(right, down) {
    this.look(this.toPlace({ x: this.middle.x - right, y: this.middle.y - down }));
  }

  /** @param {PointerEvent} event */
  #drag(event) {
    const from = this.#pointers.get(event.pointerId);
    if (!from) return;
    const to = pixelOf(event);
    const other = [...this.#pointers.values()].find((pixel) => pixel !== from);
    this.#pointers.set(event.pointerId, to);
    this.#travel += distance(from, to);
    if (other) this.zoom((1 + distance(to, other)) / (1 + distance(from, other)), other);
    else this.#slide(to.x - from.x, to.y - from.y);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      ArrowLeft: () => this.#slide(60, 0),
      ArrowRight: () => this.#slide(-60, 0),
      ArrowUp: () => this.#slide(0, 60),
      ArrowDown: () => this.#slide(0, -60),
      "+": () => this.zoom(2),
      "-": () => this.zoom(0.5),
    };
    const action = actions[event.key];
    if (!action || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action();
  }
}

const pixelOf = (/** @type {MouseEvent} */ event) => ({ x: event.offsetX, y: event.offsetY });

/**
 * @param {Point} a
 * @param {Point} b
 */
export const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
