// Which part of the world the map shows.

const LEAST_SCALE = 1e-6;
const MOST_SCALE = 1e30;
/** The API takes no larger one. */
const MOST_NUMBER = 1e40;

export class Camera {
  /** @type {Point} */
  center = { x: 0, y: 0 };
  /** World units to a CSS pixel. */
  scale = 1;
  /** @type {Point} Of the canvas. Asking that for each dot would be slow. */
  middle;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {() => void} onMove
   */
  constructor(canvas, onMove) {
    this.canvas = canvas;
    this.onMove = onMove;
    this.middle = this.measure();
  }

  /** For when the canvas may have another size. */
  measure() {
    this.middle = { x: this.canvas.clientWidth / 2, y: this.canvas.clientHeight / 2 };
    return this.middle;
  }

  /** As the address holds it, to within a fraction of a pixel. */
  get view() {
    const decimals = Math.max(0, 1 - Math.floor(Math.log10(this.scale)));
    const { x, y } = this.center;
    return [x.toFixed(decimals), y.toFixed(decimals), this.scale.toPrecision(4)]
      .map(Number)
      .join("_");
  }

  /**
   * @param {string} view
   * @returns {boolean} Whether it is one.
   */
  restore(view) {
    const [x, y, scale] = view.split("_").map(Number);
    const isView = [x, y, scale].every((number) => Math.abs(number) <= MOST_NUMBER) && scale > 0;
    if (isView && view !== this.view) this.look({ x, y }, scale);
    return isView;
  }

  /** @param {Point} place */
  sees(place) {
    const [pixel, middle] = [this.toPixel(place), this.middle];
    return Math.abs(pixel.x - middle.x) <= middle.x && Math.abs(pixel.y - middle.y) <= middle.y;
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
  slide(right, down) {
    this.look(this.toPlace({ x: this.middle.x - right, y: this.middle.y - down }));
  }
}

/**
 * @param {Point} a
 * @param {Point} b
 */
export const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
