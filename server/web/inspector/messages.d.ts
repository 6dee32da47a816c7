// What the page reads of the API's messages, in their JSON form. The .proto files document them.
// Integers of 64 bits are strings, and a duration is one such as "1.5s".

type Lod = "LOD_HIGH" | "LOD_MEDIUM" | "LOD_LOW" | "LOD_OFF";
type Interval = { min: number; max: number };
type Point = { x: number; y: number };
type Header = { tick: string; time: string; sequence: string };

type WorldSummary = {
  name: string;
  header?: Header;
  entity_count: number;
  clock: string;
  paused: boolean;
  problem: string;
  lag?: string;
};

type Attribute = { name: string; min?: number; max?: number; max_attribute: string };
type Comparison = "below" | "at_most" | "at_least" | "above" | "equals" | "not_equals";
type Test = Partial<Record<Comparison, number>> & {
  attribute: string;
  of: string;
  has_effect?: string;
  lacks_effect?: string;
};
type Amount = { attribute: string; amount: number; of: string };
type Action = {
  require: Test[];
  chance?: number;
  set: Amount[];
  add: Amount[];
  remove_effects: string[];
  apply_effects: { name: string }[];
  repeat: boolean;
};
type Aura = { effect: string; radius?: number; same: string; other: string; include_self: boolean };
type EntityConfig = {
  name: string;
  parent: string;
  simulation_lod?: { hysteresis?: number };
  movement?: object;
  thresholds: (Test & { name: string; on_enter: Action[]; on_exit: Action[] })[];
};
type Effect = {
  name: string;
  every?: string;
  stacking: string;
  add: Amount[];
  while: Test[];
  on_pulse: Action[];
  on_end: Action[];
  aura?: Aura;
};
type Config = {
  schemas?: Record<string, { attributes: Attribute[] }>;
  entity_configs: EntityConfig[];
  effects: Effect[];
  entities: object[];
  viewers: object[];
};
type Viewer = { name: string; position: Point & { z: number }; ttl?: string; follow: string };
type Population = {
  entity_config: string;
  count: number;
  high: number;
  medium: number;
  low: number;
  off: number;
  tier_distances: number[];
};
type FrameTimings = {
  mean: string;
  max: string;
  overruns: string;
  chunks_due: number;
  chunks_skipped: number;
  lod_seconds: number[];
  regeneration_seconds: number[];
};
type World = {
  header: Header;
  entity_count: number;
  config: Config;
  warnings: string[];
  clock: string;
  time_scale: number;
  lag?: string;
  paused: boolean;
  tick_rate: number;
  populations: Population[];
  frame_timings: FrameTimings;
  viewers: Viewer[];
  identity: string;
  origin?: { world: string; tick: string; identity: string };
  earliest_past_tick?: string;
};

type Instance = {
  name: string;
  strength: number;
  source: string;
  dormant: boolean;
  progress?: string;
  time_left?: string;
};
type Route = { waypoints: Point[]; loop: boolean; pace: number; arrives_at?: string };
type Entity = {
  id: string;
  key: string;
  entity_config: string;
  lod: Lod;
  pinned_lod: string;
  position: Point & { z: number };
  pending: string;
  attributes: Record<string, number>;
  regeneration?: { rules: { target: string; rate: number; remainder: string }[] };
  base_attributes: Record<string, number>;
  effects: Instance[];
  thresholds: { name: string; holds: boolean; flips_in?: string }[];
  route?: Route;
};

type MapEntity = Point & {
  id: string;
  lod: Lod;
  value?: number;
  entity_config_index: number;
  velocity?: Point;
  straight_for?: string;
  aura_radius: number;
};
type SurveyMap = {
  counts: number[];
  lods: number[];
  means: (number | "NaN")[];
  entities: MapEntity[];
  extent_x?: Interval;
  extent_y?: Interval;
};
type Histogram = { attribute: string; counts: number[]; edges: number[]; extent?: Interval };

type WorldEvent = {
  type: string;
  id: string;
  key: string;
  entity_config: string;
  tick: string;
  time: string;
  threshold: string;
  entered: boolean;
  value: number;
  effect: string;
  lod: Lod;
  previous_lod: Lod;
  count: number;
  source: string;
  reason: string;
  cause?: { effect: string; source: string };
};
type EntityForecast = {
  columns: { attribute: string; values: number[] }[];
  events: WorldEvent[];
  despawns_at?: string;
  frozen: boolean;
};

type Reads = {
  ListWorlds: { worlds: WorldSummary[] };
  GetWorld: World;
  GetEntities: { header: Header; entities: Entity[] };
  Survey: { map: SurveyMap; histograms: Histogram[] };
  Query: { ids: string[]; keys: string[] };
  Forecast: { header: Header; entities: EntityForecast[] };
  Watch: { cursor: string; events: WorldEvent[]; missed_events: string };
  ListEvents: {
    header: Header;
    events: WorldEvent[];
    missed_events: string;
    next_page_token: string;
    older_events_gone: boolean;
  };
};

// These go over Connect, whose replies have other names and leave out what is empty.
type Changes = Record<
  "Pause" | "Resume" | "SetClock" | "UpdateViewers" | "Walk" | "ForkWorld" | "DeleteWorld",
  object
> & {
  FastForward: { eventCount?: string; updatesOutOfCuts?: string };
  Modify: { columns?: { values?: number[] }[] };
  UpdateConfig: { changes?: string[]; losses?: string[] };
};

// See site.cpp.
type Access = { role: string; is_confined: boolean; has_tokens: boolean; allows_writes: boolean };
type Diagnostic = { line: number; is_error: boolean; message: string };
type PageRoutes = {
  access: Access;
  print: { text: string };
  parse: { config?: object; diagnostics: Diagnostic[] };
};

// A global, from chart.min.js.
declare const Chart: typeof import("chart.js").Chart;
