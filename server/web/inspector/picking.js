// What a click on the map chooses, and the list of those that it cannot tell apart.
import { read } from "./api.js";
import { distance } from "./camera.js";
import { explain } from "./connection.js";
import { byId, patch, showText } from "./dom.js";
import { follow } from "./follow.js";
import { count } from "./format.js";
import { linkToEntity } from "./navigation.js";
import { go, scope, state, update, when, worldKey } from "./state.js";

const PAGE_SIZE = 100;
/** Dots that are closer than this many pixels cover each other. */
const OVERLAP = 4;

/** @typedef {import("./camera.js").Camera} Camera */
/** @typedef {import("./picture.js").Picture} Picture */
/** @typedef {{ x: Interval, y: Interval }} Square Seen from above, so at any height. */

/** @typedef {{ square: Square, pages: string[] }} Spot With the id before each page so far. */

/** @type {Spot | undefined} */
let spot;
/** @type {{ total: number, entities: { id: string, key?: string }[] } | undefined} */
let listed;

export const chosenSpot = () => (listed ? spot?.square : undefined);

/** @param {Spot | undefined} chosen */
function setSpot(chosen) {
  spot = chosen;
  update({});
}

/**
 * @param {Point} center
 * @param {number} reach
 */
const squareAround = ({ x, y }, reach) => ({
  x: { min: x - reach, max: x + reach },
  y: { min: y - reach, max: y + reach },
});

/**
 * @param {Square | undefined} square
 * @param {string} after An id.
 * @param {AbortSignal} [signal]
 */
async function survey(square, after, signal) {
  const map = { ...square, max_entities: PAGE_SIZE, list_after: after };
  return (await read("Survey", { ...scope(), map }, signal)).map;
}

function showSpot() {
  byId("spot", "div").hidden = !listed;
  const { total = 0, entities = [] } = listed ?? {};
  const before = PAGE_SIZE * ((spot?.pages.length ?? 1) - 1);
  showText("spot-count", `${count(total)} on this spot`);
  patch(byId("stack", "p"), entities.map(linkToEntity));
  byId("spot-previous", "button").hidden = before === 0;
  byId("spot-next", "button").hidden = entities.length < PAGE_SIZE || before + PAGE_SIZE >= total;
}

/** @param {AbortSignal} signal */
async function load(signal) {
  const { counts, entities } = await survey(spot?.square, spot?.pages.at(-1) ?? "0", signal);
  const ids = entities.map(({ id }) => id);
  const request = { world: state.address.world, ids, without_attributes: true, with_keys: true };
  const named = ids.length > 0 ? await read("Query", request, signal) : { ids, keys: [] };
  listed = { total: counts[0], entities: named.ids.map((id, i) => ({ id, key: named.keys[i] })) };
  showSpot();
}

/**
 * The nearest that is within reach.
 * @template {Point} T
 * @param {T[]} candidates
 * @param {Point} place
 * @param {number} reach
 */
function nearest(candidates, place, reach) {
  const near = candidates.filter((each) => distance(each, place) <= reach);
  return near.sort((a, b) => distance(a, place) - distance(b, place)).at(0);
}

/**
 * Picks an entity that has a cell to itself. Any more are listed, since those on one spot would never
 * come apart, and the map closes in.
 * @param {Camera} camera
 * @param {Picture} picture
 * @param {Point} pixel
 * @param {number} reach
 */
async function pickInDensity(camera, { grid, map }, pixel, reach) {
  const size = (grid.x.max - grid.x.min) / grid.columns;
  const cells = map.counts.map((total, i) => ({
    total,
    x: grid.x.min + ((i % grid.columns) + 0.5) * size,
    y: grid.y.min + (Math.floor(i / grid.columns) + 0.5) * size,
  }));
  const taken = cells.filter(({ total }) => total > 0);
  const cell = nearest(taken, camera.toPlace(pixel), reach * camera.scale);
  // The margin is for rounding at the cell's edges.
  const square = cell && squareAround(cell, 0.501 * size);
  if (square && cell.total === 1) {
    const world = worldKey();
    const [entity] = (await survey(square, "0")).entities;
    if (entity && world === worldKey()) return go({ id: entity.id, key: "", plot: "" });
  }
  if (square) setSpot({ square, pages: ["0"] });
  camera.zoom(3, cell ? camera.toPixel(cell) : pixel);
}

/**
 * @param {Camera} camera
 * @param {Picture} picture
 * @param {Point} pixel
 * @param {number} reach In pixels.
 */
export async function pick(camera, picture, pixel, reach) {
  setSpot(undefined);
  if (picture.isDensity) return pickInDensity(camera, picture, pixel, reach);
  const dots = picture.map.entities.map((each) => ({ id: each.id, ...picture.placeOf(each) }));
  const dot = nearest(dots, camera.toPlace(pixel), reach * camera.scale);
  if (!dot) return;
  go({ id: dot.id, key: "", plot: "" });
  const overlap = OVERLAP * camera.scale;
  if (dots.some((other) => other !== dot && distance(other, dot) < overlap))
    setSpot({ square: squareAround(dot, overlap), pages: ["0"] });
}

export function startPicking() {
  const turn = (/** @type {(pages: string[]) => string[]} */ to) =>
    setSpot(spot && { ...spot, pages: to(spot.pages) });
  const last = () => listed?.entities.at(-1)?.id ?? "0";
  byId("spot-next", "button").addEventListener("click", () => turn((pages) => [...pages, last()]));
  byId("spot-previous", "button").addEventListener("click", () =>
    turn((pages) => pages.slice(0, -1)),
  );
  byId("spot-close", "button").addEventListener("click", () => setSpot(undefined));
  when(worldKey, () => setSpot(undefined));
  follow({
    key: () => spot && [spot, scope()],
    interval: 1_000,
    clear: () => {
      listed = undefined;
      showSpot();
    },
    load,
    fail: (error) => showText("spot-count", `Not up to date: ${explain(error)}`),
  });
  // A link holds the whole address.
  when(() => state.address, showSpot);
}
