// Drawing the map.
import { aurasOf } from "./auras.js";
import { AURA_COLOUR, colourOf, colourOfValue, TIER_COLOURS } from "./colours.js";
import { number, TIERS } from "./format.js";
import { chosenSpot } from "./picking.js";
import { dotOf } from "./picture.js";
import { state } from "./state.js";
import { rings, viewers } from "./viewers.js";

/** @typedef {import("./camera.js").Camera} Camera */
/** @typedef {import("./picture.js").Picture} Picture */

const TIER_NAMES = Object.values(TIERS).map(({ name }) => name);

/** @type {WeakMap<Picture, HTMLCanvasElement>} With a pixel for each cell. */
const densities = new WeakMap();

const penOf = (/** @type {HTMLCanvasElement} */ canvas) =>
  /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

/** @param {Picture} picture */
function develop({ grid, map }) {
  const density = Object.assign(document.createElement("canvas"), {
    width: grid.columns,
    height: grid.rows,
  });
  const pen = penOf(density);
  const fullest = map.counts.reduce((most, count) => Math.max(most, count), 0);
  map.counts.forEach((count, i) => {
    if (count === 0) return;
    const isBackdrop = !grid.attribute && map.lods[i] === TIER_COLOURS.length;
    pen.globalAlpha = (isBackdrop ? 0.55 : 1) * (0.35 + 0.65 * Math.sqrt(count / fullest));
    pen.fillStyle = grid.attribute
      ? colourOfValue(grid.attribute, map.means[i])
      : TIER_COLOURS[map.lods[i] - 1];
    pen.fillRect(i % grid.columns, grid.rows - 1 - Math.floor(i / grid.columns), 1, 1);
  });
  return density;
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Point} pixel
 * @param {number} radius
 */
function circle(pen, pixel, radius) {
  pen.beginPath();
  pen.arc(pixel.x, pixel.y, radius, 0, 2 * Math.PI);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Camera} camera
 * @param {Picture} picture
 */
function paintDensity(pen, camera, picture) {
  const { x, y } = picture.grid;
  const density = densities.get(picture) ?? develop(picture);
  densities.set(picture, density);
  const corner = camera.toPixel({ x: x.min, y: y.max });
  const opposite = camera.toPixel({ x: x.max, y: y.min });
  pen.imageSmoothingEnabled = false;
  pen.drawImage(density, corner.x, corner.y, opposite.x - corner.x, opposite.y - corner.y);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Point} pixel
 * @param {number} size
 * @param {Point} heading In the world, where y runs up.
 */
function arrowhead(pen, pixel, size, heading) {
  const scale = size / Math.hypot(heading.x, heading.y);
  const [x, y] = [heading.x * scale, -heading.y * scale];
  pen.beginPath();
  pen.moveTo(pixel.x + 1.6 * x, pixel.y + 1.6 * y);
  pen.lineTo(pixel.x - x - y, pixel.y - y + x);
  pen.lineTo(pixel.x - x + y, pixel.y - y - x);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Camera} camera
 * @param {Picture} picture
 */
function paintEntities(pen, camera, picture) {
  const { age, map } = picture;
  const pixels = map.entities.map((entity) => camera.toPixel(picture.placeOf(entity, age)));
  Object.assign(pen, { globalAlpha: 0.18, fillStyle: AURA_COLOUR });
  map.entities.forEach(({ aura_radius: radius }, i) => {
    if (radius < 2 * camera.scale) return;
    circle(pen, pixels[i], radius / camera.scale);
    pen.fill();
  });
  pen.globalAlpha = 1;
  const room = Math.sqrt((camera.middle.x * camera.middle.y) / map.entities.length);
  const size = Math.max(1.2, Math.min(4.5, room / 3.2));
  map.entities.forEach((entity, i) => {
    const { velocity } = entity;
    pen.fillStyle = colourOf(picture, entity);
    if (velocity && (velocity.x || velocity.y)) arrowhead(pen, pixels[i], size, velocity);
    else circle(pen, pixels[i], 0.85 * size);
    pen.fill();
  });
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Point} pixel
 * @param {string} text
 */
function label(pen, pixel, text) {
  const style = getComputedStyle(pen.canvas);
  Object.assign(pen, {
    font: `600 11px ${style.fontFamily}`,
    lineWidth: 4,
    lineJoin: "round",
    strokeStyle: style.backgroundColor,
    fillStyle: style.color,
  });
  pen.strokeText(text, pixel.x, pixel.y);
  pen.fillText(text, pixel.x, pixel.y);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Camera} camera
 * @param {Picture | undefined} picture
 */
function paintViewers(pen, camera, picture) {
  const MOST_LABELS = 100;
  const [all, allRings] = [viewers(), rings()];
  const ink = getComputedStyle(pen.canvas).color;
  for (const viewer of all) {
    const pixel = camera.toPixel(dotOf(picture, { id: viewer.follow, position: viewer.position }));
    for (const { tier, enter, stay } of allRings) {
      Object.assign(pen, { lineWidth: 1.25, strokeStyle: TIER_COLOURS[tier] });
      circle(pen, pixel, enter / camera.scale);
      pen.stroke();
      // Dashes around a huge circle take the browser seconds.
      if (all.length > MOST_LABELS || stay / camera.scale > 10 * camera.middle.x) continue;
      pen.setLineDash([3, 5]);
      circle(pen, pixel, stay / camera.scale);
      pen.stroke();
      pen.setLineDash([]);
      const top = { x: pixel.x - 12, y: pixel.y - enter / camera.scale + 13 };
      if (all.length <= 10 && enter > 30 * camera.scale) label(pen, top, TIER_NAMES[tier]);
    }
    pen.fillStyle = ink;
    circle(pen, pixel, 3.5);
    pen.fill();
    if (all.length <= MOST_LABELS) label(pen, { x: pixel.x + 8, y: pixel.y - 8 }, viewer.name);
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Point[]} pixels
 */
function line(pen, pixels) {
  pen.beginPath();
  for (const { x, y } of pixels) pen.lineTo(x, y);
  pen.stroke();
}

/**
 * The chosen entity's auras, the carriers that grant it effects, and its route.
 * @param {CanvasRenderingContext2D} pen
 * @param {Camera} camera
 * @param {Picture | undefined} picture
 * @param {Entity} entity
 */
function paintChosen(pen, camera, picture, entity) {
  const pixel = camera.toPixel(dotOf(picture, entity));
  for (const { effect, radius } of aurasOf(entity)) {
    if (radius === undefined) continue;
    Object.assign(pen, { lineWidth: 2, strokeStyle: AURA_COLOUR });
    circle(pen, pixel, radius / camera.scale);
    pen.stroke();
    label(pen, { x: pixel.x + radius / camera.scale + 4, y: pixel.y + 4 }, effect);
  }
  for (const [effect, carrier] of state.carriers) {
    if (!aurasOf(carrier).some((aura) => aura.effect === effect && aura.radius)) continue;
    Object.assign(pen, { lineWidth: 2, strokeStyle: AURA_COLOUR });
    line(pen, [camera.toPixel(dotOf(picture, carrier)), pixel]);
  }
  const ink = getComputedStyle(pen.canvas).color;
  Object.assign(pen, { lineWidth: 1.25, strokeStyle: ink, fillStyle: ink });
  const points = entity.route?.waypoints.map((point) => camera.toPixel(point)) ?? [];
  line(pen, [pixel, ...points, ...(entity.route?.loop ? [pixel] : [])]);
  for (const { x, y } of points) pen.fillRect(x - 2.5, y - 2.5, 5, 5);
  pen.lineWidth = 2;
  circle(pen, pixel, 8);
  pen.stroke();
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Camera} camera
 */
function paintMarks(pen, camera) {
  const spot = chosenSpot();
  if (spot) {
    const corner = camera.toPixel({ x: spot.x.min, y: spot.y.max });
    const side = (spot.x.max - spot.x.min) / camera.scale;
    Object.assign(pen, { lineWidth: 1, strokeStyle: getComputedStyle(pen.canvas).color });
    pen.strokeRect(corner.x, corner.y, side, side);
  }
  if (pen.canvas.matches(":focus-visible"))
    label(pen, { x: camera.middle.x - 4, y: camera.middle.y + 4 }, "+");
  const length = 10 ** Math.floor(Math.log10(camera.scale * 160));
  const bottom = 2 * camera.middle.y - 10;
  label(pen, { x: 12, y: bottom - 6 }, number(length));
  pen.fillRect(12, bottom, length / camera.scale, 2);
}

/**
 * @param {Camera} camera
 * @param {Picture | undefined} picture
 */
export function paint(camera, picture) {
  const { canvas } = camera;
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const pen = penOf(canvas);
  pen.scale(devicePixelRatio, devicePixelRatio);
  if (picture) (picture.isDensity ? paintDensity : paintEntities)(pen, camera, picture);
  paintViewers(pen, camera, picture);
  if (state.entity) paintChosen(pen, camera, picture, state.entity);
  paintMarks(pen, camera);
}
