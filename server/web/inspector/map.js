// The map panel: what to ask the server for, and where to look.
import { read } from "./api.js";
import { Camera } from "./camera.js";
import { BY_TIER, colouringAttribute, showLegend } from "./colours.js";
import { attributeNames } from "./config.js";
import { explain } from "./connection.js";
import { byId, showText } from "./dom.js";
import { walkOnClick } from "./entity_controls.js";
import { follow } from "./follow.js";
import { count } from "./format.js";
import { listenToGestures } from "./gestures.js";
import { bindSelect } from "./navigation.js";
import { paint } from "./paint.js";
import { chosenSpot, pick, startPicking } from "./picking.js";
import { Picture } from "./picture.js";
import { amend, chosenEntity, scope, state, when, worldKey } from "./state.js";
import { grabViewer, rings, viewers } from "./viewers.js";

const MOST_ENTITIES = 15_000;
const MOST_CELLS_ACROSS = 250;
const TIME_TO_SETTLE = 150;
/** In pixels: how far the fastest walker goes before the map is painted again. */
const LEAST_STRIDE = 0.2;

const camera = new Camera(byId("map", "canvas"), onMove);

/** @type {Picture | undefined} */
let picture;
/** Whether the camera has had a reason to be where it is, in this world. */
let isAimed = false;
/** Whether to go to the chosen entity, and close in until it is a dot of its own. */
let isClosingIn = false;
let viewersVisited = 0;
let settling = 0;
let refreshNow = () => {};

let paintedAge = 0;

function repaint() {
  camera.measure();
  paintedAge = picture?.age ?? 0;
  paint(camera, picture);
}

function animate() {
  const stride = picture ? picture.topSpeed * Math.abs(picture.age - paintedAge) : 0;
  if (stride >= LEAST_STRIDE * camera.scale) repaint();
  requestAnimationFrame(animate);
}

const showFailure = (/** @type {Error} */ error) =>
  showText("map-note", `Not up to date: ${explain(error)}`);

function onMove() {
  [isAimed, isClosingIn] = [true, false];
  repaint();
  clearTimeout(settling);
  settling = setTimeout(() => {
    amend({ view: camera.view });
    refreshNow();
  }, TIME_TO_SETTLE);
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
  return {
    x: x.range,
    y: y.range,
    columns: x.cells,
    rows: y.cells,
    attribute: colouringAttribute(),
  };
}

function showEveryone() {
  const { extent_x: x, extent_y: y } = picture?.map ?? {};
  if (!x || !y) return;
  const reach = (/** @type {Interval} */ { min, max }) => (max - min) / 2 || 10;
  camera.frame({ x: (x.min + x.max) / 2, y: (y.min + y.max) / 2 }, { x: reach(x), y: reach(y) });
}

/** Out to the end of its Medium tier. */
function showNextViewer() {
  const { position } = viewers()[viewersVisited++ % viewers().length];
  const reach = Math.max(0, ...rings().map(({ tier, stay }) => (tier <= 1 ? stay : 0)));
  if (reach > 0) camera.frame(position, { x: reach, y: reach });
  else camera.look(position);
}

/** A newcomer starts with the first viewer, and with the entity that it follows. */
function aimAtStart() {
  const follow = viewers()[0]?.follow ?? "0";
  if (viewers().length > 0 && rings().length > 0) showNextViewer();
  else showEveryone();
  if (!chosenEntity() && follow !== "0") amend({ id: follow });
  isClosingIn = Boolean(chosenEntity());
  seekEntity();
}

/** @param {number} inSight */
function closeIn(inSight) {
  const { entity } = state;
  if (!isClosingIn || !entity) return;
  // Once or twice is enough, unless the crowd stands on one spot.
  const isCrowded = inSight > MOST_ENTITIES;
  if (isCrowded)
    camera.look(entity.position, camera.scale / Math.sqrt((10 * inSight) / MOST_ENTITIES));
  isClosingIn = isCrowded && camera.scale > 0.01;
}

function seekEntity() {
  const { entity, address } = state;
  const isChosen = address.id ? entity?.id === address.id : entity?.key === address.key;
  if (!entity || !isChosen || !isAimed || !isClosingIn || camera.sees(entity.position)) return;
  camera.look(entity.position);
  isClosingIn = true;
}

/** Only an address without a view leads to its entity, even if that is the chosen one already. */
function chooseView() {
  if (isAimed) amend({ view: camera.view });
  isClosingIn = Boolean(chosenEntity());
  seekEntity();
}

/** @param {AbortSignal} signal */
async function load(signal) {
  const [grid, view] = [gridInSight(), camera.view];
  const { map } = await read(
    "Survey",
    { ...scope(), map: { ...grid, max_entities: MOST_ENTITIES } },
    signal,
  );
  picture = new Picture(grid, map);
  const { inSight, isDensity } = picture;
  if (view === camera.view) (isAimed ? closeIn : aimAtStart)(inSight);
  if (view === camera.view)
    showText(
      "map-note",
      `${count(inSight)} in sight${isDensity ? ", as density; zoom in to pick one" : ""}`,
    );
  showLegend(picture);
  repaint();
}

function followAddress() {
  when(
    () => state.address.world,
    () => {
      clearTimeout(settling);
      [isAimed, isClosingIn, viewersVisited] = [false, false, 0];
    },
  );
  when(worldKey, () => {
    picture = undefined;
    showText("map-note", "");
    showLegend(picture);
    repaint();
  });
  when(
    () => [state.address.world, state.address.view],
    ([, view]) => {
      if (camera.restore(view)) isAimed = true;
      else chooseView();
    },
  );
  when(() => state.entity?.id, seekEntity);
}

function listenToButtons() {
  byId("zoom-in", "button").addEventListener("click", () => camera.zoom(2));
  byId("zoom-out", "button").addEventListener("click", () => camera.zoom(0.5));
  byId("fit", "button").addEventListener("click", showEveryone);
  const next = byId("next-viewer", "button");
  next.addEventListener("click", showNextViewer);
  when(
    () => viewers().length === 0,
    (isNone) =>
      Object.assign(next, { disabled: isNone, textContent: isNone ? "No viewer" : "Viewer" }),
  );
}

export function startMap() {
  bindSelect("colour", () => [...new Set([BY_TIER, ...attributeNames()])], "(entity config)");
  startPicking();
  followAddress();
  listenToButtons();
  listenToGestures(camera, {
    pick: (pixel, reach, isShifted) => {
      if (walkOnClick(camera.toPlace(pixel), isShifted)) return;
      if (picture) pick(camera, picture, pixel, reach).catch(showFailure);
    },
    grab: (pixel, reach) => grabViewer(camera, pixel, reach),
  });
  refreshNow = follow({
    key: () => worldKey() && [worldKey(), scope(), state.address.colour],
    interval: 500,
    load,
    fail: showFailure,
  });
  when(() => [viewers(), rings(), state.entity, [...state.carriers], chosenSpot()], repaint);
  when(
    () => state.ranges.get(state.address.colour),
    () => {
      showLegend(picture);
      repaint();
    },
  );
  animate();
  for (const type of ["focus", "blur"]) camera.canvas.addEventListener(type, repaint);
  new ResizeObserver(() => {
    repaint();
    refreshNow();
  }).observe(camera.canvas);
}
