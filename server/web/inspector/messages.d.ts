// What the page reads of the API's messages, in their JSON form. The .proto files document them.
// Integers of 64 bits are strings, and a duration is one such as "1.5s".

type Lod = "LOD_HIGH" | "LOD_MEDIUM" | "LOD_LOW" | "LOD_OFF";
type Interval = { min: number; max: number };
type Point = { x: number; y: number };
type Header = { tick: string; time: string };

type WorldSummary = {
  name: string;
  header?: Header;
  entity_count: number;
  clock: string;
  paused: boolean;
  problem: string;
};

type Attribute = { name: string; min?: number; max?: number };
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
  config: { schemas?: Record<string, { attributes: Attribute[] }> };
  warnings: string[];
  clock: string;
  time_scale: number;
  paused: boolean;
  tick_rate: number;
  populations: Population[];
  frame_timings: FrameTimings;
  viewers: { name: string; position: Point }[];
};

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
  effects: { name: string; strength: number; dormant: boolean; time_left?: string }[];
  thresholds: { name: string; holds: boolean; flips_in?: string }[];
};

type MapEntity = Point & { id: string; lod: Lod; value?: number };
type SurveyMap = {
  counts: number[];
  lods: number[];
  means: (number | "NaN")[];
  entities: MapEntity[];
  extent_x?: Interval;
  extent_y?: Interval;
};
type Histogram = { attribute: string; counts: number[]; extent?: Interval };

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
};

type Replies = {
  ListWorlds: { worlds: WorldSummary[] };
  GetWorld: World;
  GetEntities: { header: Header; entities: Entity[] };
  Survey: { map: SurveyMap; histograms: Histogram[] };
  Watch: { cursor: string; events: WorldEvent[] };
};

// A global, from chart.min.js.
declare const Chart: typeof import("chart.js").Chart;
