// What the last survey showed, and where its walkers have come to since.
import { secondsIn } from "./format.js";
import { state } from "./state.js";

/** @typedef {{ x: Interval, y: Interval, columns: number, rows: number, attribute: string }} Grid */

/** In seconds. A survey that is older has no successor on its way, so nobody should walk on. */
const OLDEST = 6;

export class Picture {
  #takenAt = performance.now();

  /**
   * @param {Grid} grid
   * @param {SurveyMap} map
   */
  constructor(grid, map) {
    this.grid = grid;
    this.map = map;
    this.inSight = map.counts.reduce((sum, cell) => sum + cell, 0);
    this.isDensity = map.entities.length < this.inSight;
    this.byId = new Map(map.entities.map((entity) => [entity.id, entity]));
    this.topSpeed = map.entities.reduce(
      (most, { velocity }) => Math.max(most, Math.hypot(velocity?.x ?? 0, velocity?.y ?? 0)),
      0,
    );
  }

  /** In the world's seconds. */
  get age() {
    const { clock, paused, lag, time_scale: scale = 0 } = state.world ?? {};
    const runs = clock === "CLOCK_REALTIME" && !paused && !lag;
    return runs ? scale * Math.min(OLDEST, (performance.now() - this.#takenAt) / 1_000) : 0;
  }

  /**
   * A walker waits where it would turn, since the survey does not say where to.
   * @param {MapEntity} entity
   */
  placeOf({ x, y, velocity, straight_for: straight }, age = this.age) {
    if (!velocity) return { x, y };
    const seconds = straight ? Math.min(age, secondsIn(straight)) : age;
    return { x: x + velocity.x * seconds, y: y + velocity.y * seconds };
  }
}

/**
 * Where an entity's dot is, so that what is drawn around it moves with that.
 * @param {Picture | undefined} picture
 * @param {{ id: string, position: Point }} entity
 */
export function dotOf(picture, { id, position }) {
  const listed = picture?.byId.get(id);
  return picture && listed ? picture.placeOf(listed) : position;
}
