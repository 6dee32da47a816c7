// What the map's colours mean.
import { attributeNames, kinds, shownPopulations } from "./config.js";
import { byId, make, patch, showText } from "./dom.js";
import { exact, swatch, TIERS, tier } from "./format.js";
import { state } from "./state.js";

/** @typedef {import("./picture.js").Picture} Picture */

export const BY_TIER = "(tier)";
export const TIER_COLOURS = Object.values(TIERS).map(({ colour }) => colour);
export const AURA_COLOUR = "#f59e0b";
const KIND_COLOURS = [
  "#3b8fe0",
  "#e5484d",
  "#5fb36b",
  "#f59e0b",
  "#a06be0",
  "#12a594",
  "#e93d82",
  "#ad7f58",
];
const MOST_KINDS_IN_LEGEND = 16;

/** From purple to yellow, rising in lightness, and clear of both black and white. */
const RAMP = Array.from(
  { length: 32 },
  (_, i) => `hsl(${285 - i * 7.5} ${55 + i}% ${46 + i / 8}%)`,
);

/** Empty unless an attribute colours the map. */
export function colouringAttribute() {
  const { colour } = state.address;
  return colour === BY_TIER && !attributeNames().includes(colour) ? "" : colour;
}

const rangeOf = (/** @type {string} */ attribute) =>
  state.ranges.get(attribute) ?? { min: 0, max: 1 };
const colourOfKind = (/** @type {number} */ index) => KIND_COLOURS[index % KIND_COLOURS.length];

/**
 * @param {string} attribute
 * @param {number | "NaN" | undefined} value
 */
export function colourOfValue(attribute, value) {
  if (typeof value !== "number") return TIERS.LOD_OFF.colour;
  const { min, max } = rangeOf(attribute);
  const step = Math.floor((RAMP.length * (value - min)) / (max - min));
  return RAMP[Math.max(0, Math.min(RAMP.length - 1, step))];
}

/**
 * @param {Picture} picture
 * @param {MapEntity} entity
 */
export function colourOf({ grid }, { value, lod, entity_config_index: index }) {
  if (grid.attribute) return colourOfValue(grid.attribute, value);
  return state.address.colour ? TIERS[lod].colour : colourOfKind(index);
}

/** @param {Interval} range */
function rampOf({ min, max }) {
  const ramp = make("span", "ramp");
  ramp.style.background = `linear-gradient(to right, ${RAMP.join()})`;
  return [make("span", "", exact(min)), ramp, make("span", "", exact(max))];
}

/** @param {MapEntity[]} entities */
function kindsAmong(entities) {
  const indexes = [...new Set(entities.map((each) => each.entity_config_index))];
  return indexes
    .sort((a, b) => a - b)
    .slice(0, MOST_KINDS_IN_LEGEND)
    .map((index) => swatch(colourOfKind(index), kinds()[index]?.name ?? ""));
}

/**
 * A density has no entity configs, and shows tiers in their place.
 * @param {Picture | undefined} picture
 */
export function showLegend(picture) {
  const attribute = picture?.grid.attribute;
  const showsTiers = !attribute && Boolean(state.address.colour || picture?.isDensity);
  const tiers = /** @type {Lod[]} */ (Object.keys(TIERS));
  const others = showsTiers ? tiers.map(tier) : kindsAmong(picture?.map.entities ?? []);
  patch(byId("legend", "span"), attribute ? rampOf(rangeOf(attribute)) : others);
  const withoutLod = shownPopulations()
    .filter((kind) => showsTiers && kind.count > 0 && kind.tier_distances.length === 0)
    .map((kind) => kind.entity_config);
  showText(
    "without-lod",
    withoutLod.length > 0
      ? `Without LOD, and so High wherever they stand: ${withoutLod.join(", ")}.`
      : "",
  );
}
