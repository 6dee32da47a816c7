// The map panel: what to ask the server for, and what a click means.
import { call, poll } from "./api.js";
import { Camera, distance } from "./camera.js";
import { byId, make, patch, showOptions } from "./dom.js";
import { count, number, TIERS, tier } from "./format.js";
import { develop, paint, RAMP, rings } from "./paint.js";
import { addressOf, attributes, isProjected, on, scope, state } from "./state.js";

const MOST_ENTITIES = 15_000;
const MOST_CELLS_ACROSS = 250;
const CLICK_REACH = 14;

const colour = byId("colour", "select");
const note = byId("map-note", "span");
const camera = new Camera(byId("map", "canvas"), onMove, onClick);

/** @type {import("./paint.js").Picture | undefined} */
let picture;
let hasAimed = false;
let viewersVisited = 0;
let settling = 0;
let refreshNow = () => {};

const repaint = () => paint(camera, picture);

function onMove() {
  repaint();
  clearTimeout(settling);
  settling = setTimeout(refreshNow, 120);
}

/** @param {Point} pixel */
function onClick(pixel) {
  const place = camera.toPlace(pixel);
  const [nearest] = [...(picture?.map.entities ?? [])].sort(
    (a, b) => distance(a, place) - distance(b, place),
  );
  if (!nearest) camera.zoom(3, pixel);
  else if (distance(nearest, place) < CLICK_REACH * camera.scale)
    location.assign(addressOf({ id: nearest.id }));
}

/** Cells stay where they are in the world while the map slides, so that it does not shimmer. */
function gridInSight() {
  const pixels = Math.max(3, (2 * Math.max(camera.middle.x, camera.middle.y)) / MOST_CELLS_ACROSS);
  const size = 2 ** (Math.ceil(2 * Math.log2(pixels * camera.scale)) / 2);
  /** @param {"x" | "y"} axis */
  const along = (axis) => {
    const reach = camera.middle[axis] * camera.scale;
    const first = Math.floor((camera.center[axis] - reach) / size);
    const cells = Math.ceil((2 * reach) / size) + 1;
    return { cells, range: { min: first * size, max: (first + cells) * size } };
  };
  const [x, y] = [along("x"), along("y")];
  return { x: x.range, y: y.range, columns: x.cells, rows: y.cells, attribute: colour.value };
}

function showEveryone() {
  const { extent_x: x, extent_y: y } = picture?.map ?? {};
  if (!x || !y) return;
  const reach = (/** @type {Interval} */ { min, max }) => (max - min) / 2 || 10;
  camera.frame({ x: (x.min + x.max) / 2, y: (y.min + y.max) / 2 }, { x: reach(x), y: reach(y) });
}

/** Returns false if there is none that has rings. */
function showNextViewer() {
  const viewers = state.world?.viewers ?? [];
  const reach = Math.max(0, ...rings().flat());
  if (viewers.length === 0 || reach === 0) return false;
  camera.frame(viewers[viewersVisited++ % viewers.length].position, { x: reach, y: reach });
  return true;
}

function showLegend() {
  const range = state.ranges.get(colour.value);
  const ramp = make("span", "ramp");
  ramp.style.background = `linear-gradient(to right, ${RAMP.join()})`;
  const ends = [range?.min ?? 0, range?.max ?? 1].map((end) => make("span", "", number(end)));
  const lods = /** @type {Lod[]} */ (Object.keys(TIERS));
  patch(byId("legend", "span"), colour.value ? [ends[0], ramp, ends[1]] : lods.map(tier));
}

async function refresh() {
  if (!state.world) return;
  const [name, grid] = [state.name, gridInSight()];
  const { map } = await call("Survey", {
    ...scope(),
    projected: isProjected(),
    map: { ...grid, max_entities: MOST_ENTITIES },
  });
  if (name !== state.name) return;
  picture = develop(grid, map);
  if (!hasAimed && map.extent_x) {
    hasAimed = true;
    if (!showNextViewer()) showEveryone();
  }
  const inSight = map.counts.reduce((sum, cell) => sum + cell, 0);
  note.textContent = `${count(inSight)} in sight${inSight > MOST_ENTITIES ? ", as density; zoom in to pick one" : ""}`;
  showLegend();
  repaint();
}

function bringEntityIntoSight() {
  if (!state.entity) return;
  const pixel = camera.toPixel(state.entity.position);
  const { x, y } = camera.middle;
  if (Math.abs(pixel.x - x) > x || Math.abs(pixel.y - y) > y) camera.look(state.entity.position);
  repaint();
}

export function startMap() {
  refreshNow = poll(500, refresh, () => {
    note.textContent = "not up to date";
  });
  on("switch", () => {
    [picture, hasAimed, viewersVisited] = [undefined, false, 0];
  });
  on("refresh", () => {
    showOptions(
      colour,
      attributes().map(({ name }) => name),
      "tier",
    );
    if (!picture) refreshNow();
    repaint();
  });
  on("filter", refreshNow);
  on("found", bringEntityIntoSight);
  colour.addEventListener("change", refreshNow);
  byId("zoom-in", "button").addEventListener("click", () => camera.zoom(2));
  byId("zoom-out", "button").addEventListener("click", () => camera.zoom(0.5));
  byId("next-viewer", "button").addEventListener("click", showNextViewer);
  byId("fit", "button").addEventListener("click", showEveryone);
  new ResizeObserver(onMove).observe(camera.canvas);
}
