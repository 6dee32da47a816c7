// The page's one model. What the user has chosen is in the address, so that a link and the Back button
// restore all of it. The rest is what the server last said. Panels only derive from the two.

/**
 * @typedef {object} Address Each part is empty unless it has been chosen.
 * @property {string} world
 * @property {string} id The entity, by this or by `key`.
 * @property {string} key
 * @property {string} kind An entity config, which filters the map, the histograms and the events.
 * @property {string} projected
 * @property {string} colour What colours the map: an attribute, the tier, or else the entity config.
 * @property {string} view The map's x, y and scale.
 * @property {string} plot The attribute in the entity's plot.
 * @property {string} ahead How many seconds that plot looks ahead.
 * @property {string} types Which events to show.
 * @property {string} find The text that filters them.
 */

/** @type {(keyof Address)[]} */
const PARTS = [
  "world",
  "id",
  "key",
  "kind",
  "projected",
  "colour",
  "view",
  "plot",
  "ahead",
  "types",
  "find",
];

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  return /** @type {Address} */ (
    Object.fromEntries(PARTS.map((part) => [part, given.get(part) ?? ""]))
  );
}

/** What is known of the world in the address. */
export const unknownWorld = () => ({
  /** @type {World | undefined} */
  world: undefined,
  /** @type {World | "gone" | undefined} The one that it is a fork of. */
  original: undefined,
  /** @type {Entity | undefined} The chosen one, as it is at present. */
  entity: undefined,
  /** @type {Map<string, Entity>} By each effect that an aura grants that entity. */
  carriers: new Map(),
  /** @type {Map<string, Interval>} What each attribute's colours span. */
  ranges: new Map(),
});

export const state = {
  address: readAddress(),
  /** @type {WorldSummary[]} */
  worlds: [],
  /** @type {Access | undefined} */
  access: undefined,
  /** Why the server wants another token. Nothing is asked meanwhile. */
  tokenRefusal: "",
  ...unknownWorld(),
};

/** @type {(() => void)[]} */
const observers = [];

/** @param {Partial<typeof state>} changes */
export function update(changes) {
  Object.assign(state, changes);
  for (const observer of observers) observer();
}

/**
 * JSON that is the same for equal values. The keys of a map come in another order in every reply.
 * @param {unknown} value
 */
export const canonical = (value) =>
  JSON.stringify(value, (_key, part) =>
    part?.constructor === Object
      ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)))
      : part,
  );

/**
 * Runs `effect` now, and again whenever `select` gives something else.
 * @template T
 * @param {() => T} select Its results are compared as JSON.
 * @param {(value: T) => void} effect
 */
export function when(select, effect) {
  /** @type {string | undefined} */
  let last;
  const observer = () => {
    const value = select();
    const text = JSON.stringify([value]);
    if (text === last) return;
    last = text;
    effect(value);
  };
  observers.push(observer);
  observer();
}

/** Tells one world from another, even of the same name. It is unset until the world has been read. */
export const worldKey = () => state.world && `${state.world.identity} ${state.address.world}`;

function takeAddress() {
  const address = readAddress();
  update({ address, ...(address.world === state.address.world ? {} : unknownWorld()) });
}

/**
 * The present address with these changes. Nothing but the world carries over to another world.
 * @param {Partial<Address>} changes
 */
export function addressWith(changes) {
  const { world } = state.address;
  const staysInWorld = !world || (changes.world ?? world) === world;
  const parts = Object.entries({ ...(staysInWorld ? state.address : {}), ...changes });
  return `#${new URLSearchParams(parts.filter(([, value]) => value))}`;
}

/**
 * Takes a step that Back undoes.
 * @param {Partial<Address>} changes
 */
export function go(changes) {
  if (addressWith(changes) !== addressWith({}))
    history.pushState(null, "", fullAddressWith(changes));
  takeAddress();
}

/**
 * For changes too small to be a step of their own.
 * @param {Partial<Address>} changes
 */
export function amend(changes) {
  // The user may have just left for another address, whose event is still to come.
  if (canonical(readAddress()) === canonical(state.address))
    history.replaceState(null, "", fullAddressWith(changes));
  takeAddress();
}

/** @param {Partial<Address>} changes */
const fullAddressWith = (changes) => new URL(addressWith(changes), location.href);

addEventListener("hashchange", takeAddress);

/** The part of a request that every survey shares. */
export function scope() {
  const { world, kind, projected } = state.address;
  return { world, entity_configs: kind ? [kind] : [], projected: Boolean(projected) };
}

/** The part of a request that names the chosen entity, if there is one. */
export function chosenEntity() {
  const { world, id, key } = state.address;
  if (id) return { world, ids: [id] };
  return key ? { world, keys: [key] } : undefined;
}
