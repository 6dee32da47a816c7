// The viewers on the map: their rings, and dragging one.
import { change } from "./api.js";
import { distance } from "./camera.js";
import { hysteresisOf, shownPopulations } from "./config.js";
import { perform, whyNot } from "./rights.js";
import { state, update, worldKey } from "./state.js";

/** Long enough for a reply that was on its way before the move. */
const TIME_TO_SHOW_OWN_MOVE = 1_000;

/** @type {{ world: string | undefined, viewer: Viewer, until: number } | undefined} */
let moved;
let isSending = false;

/** As the server has them, but for the one that is being dragged. */
export function viewers() {
  const own =
    moved && moved.world === worldKey() && performance.now() < moved.until
      ? moved.viewer
      : undefined;
  return (state.world?.viewers ?? []).map((viewer) => (viewer.name === own?.name ? own : viewer));
}

/** Those of the entity configs that are shown, each once. An entity keeps its tier out to `stay`. */
export function rings() {
  const all = shownPopulations().flatMap((kind) =>
    kind.tier_distances.map((enter, tier) => ({
      tier,
      enter,
      stay: enter * (1 + hysteresisOf(kind.entity_config)),
    })),
  );
  return [...new Map(all.map((ring) => [JSON.stringify(ring), ring])).values()];
}

/** One call at a time, and then only the latest place. */
async function sendMoves() {
  if (isSending) return;
  isSending = true;
  for (let sent; moved && moved !== sent && moved.world === worldKey(); ) {
    sent = moved;
    const request = { world: state.address.world, set: [sent.viewer] };
    await perform("map-outcome", () => change("UpdateViewers", request));
  }
  isSending = false;
}

/**
 * One that follows an entity stays with that.
 * @param {import("./camera.js").Camera} camera
 * @param {Point} pixel
 * @param {number} reach
 */
export function grabViewer(camera, pixel, reach) {
  const viewer = viewers().find(
    ({ position, follow }) => follow === "0" && distance(camera.toPixel(position), pixel) <= reach,
  );
  if (!viewer || whyNot("write")) return undefined;
  return (/** @type {Point} */ to) => {
    const position = { ...viewer.position, ...camera.toPlace(to) };
    moved = {
      world: worldKey(),
      viewer: { ...viewer, position },
      until: performance.now() + TIME_TO_SHOW_OWN_MOVE,
    };
    update({});
    sendMoves();
  };
}
