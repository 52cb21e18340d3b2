// What the program writes: adapters/json, adapters/report/report.cpp and tools/monitor.
import type { NextPlate, Suggestion, Validation, WhatIf } from "./predictions/model";
import type { KinaseCurve, Responses } from "./responses/model";

export type Counters = Record<string, number | null>;

export interface Edge {
  source: string;
  target: string;
  probability: number;
  weight: number | null;
  sd: number | null;
  support: "perturbed" | "timing" | "prior";
}

export interface EdgeEvent extends Edge {
  kind: "appeared" | "vanished";
  time: number;
}

export interface Coupling {
  a: string;
  b: string;
  coupling: number;
  correlation: number;
}

export interface Curve {
  series: string;
  species: string;
  time: number[];
  mean: (number | null)[];
  sd: (number | null)[];
  reading: (number | null)[];
  forecasts: { time: number; mean: number | null; low: number | null; high: number | null }[];
}

export interface Group {
  group: string;
  time: number;
  observations: number;
  species: string[];
  inputs: string[];
  series: string[];
  /** Most probable first. */
  edges: Edge[];
  edge_events: EdgeEvent[];
  couplings: Coupling[];
  suggestions: Suggestion[];
  curves: Curve[];
  hidden_influences: { series: string; species: string; from_time: number; to_time: number; score: number }[];
  outliers: { series: string; species: string; time: number; reading: number | null; mean: number | null }[];
  indistinguishable: string[][];
  caveats: string[];
  responses?: Responses | null;
  differences?: Responses | null;
  kinases?: KinaseCurve[];
  validation?: Validation | null;
  what_if?: WhatIf | null;
  figures: Counters;
  counters: Counters;
}

export interface FlaggedSample {
  sample: number;
  missing: number;
  saturated: number;
  excluded: number;
}

export interface Results {
  tempo: "step" | "refine";
  frames: number;
  provisional: boolean;
  final: boolean;
  groups: Group[];
  flagged_samples: FlaggedSample[];
  notes: string[];
  counters: Counters;
}

export interface Sample {
  name: string;
  plate: string;
  series: string;
  group: string;
  condition: string;
  culture: string;
  role: "measured" | "blank" | "vehicle" | "unused";
}

export interface Description {
  name: string;
  instrument: "table" | "plate_reader" | "mass_spectrometer";
  time_unit: string;
  channels: string[];
  inputs: string[];
  samples: Sample[];
  settings: string;
  /** An inhibitor's level is a share of its highest dose. */
  dose_units?: { input: string; unit: string; dose_per_level: number }[];
}

/** An empty list means all, and null no bound. */
export interface Exclusion {
  samples: number[];
  channels: number[];
  from_time: number | null;
  to_time: number | null;
  reason: string;
}

/** Samples, channels and inputs count as in the description, series and species as in their group. */
export interface Setup {
  scale: string;
  /** Of each sample. */
  series: (number | null)[];
  additions: [sample: number, input: number, time: number | null, level: number][];
  exclusions: Exclusion[];
  derived: { species: string; channel: number; divisor: number | null }[];
  targets: [input: number, species: number][];
}

/** A source counts the species and then the inputs. */
export type PriorEdge = [source: number, target: number, sign: number];

/** What one well read in one channel, before any correction. */
export interface WellReadings {
  sample: number;
  channel: number;
  time: number[];
  value: (number | null)[];
  /** A letter for each: ok, missing, saturated, or x for excluded. */
  flags: string;
}

export interface NetworkNotes {
  prior: PriorEdge[];
  /** Empty, or one for each edge. */
  intervals: [number, number][];
  /** Empty if all are. */
  measured: number[];
  stimulated: number[];
  inhibited: number[];
}

export interface Trace {
  name: string;
  style: "line" | "points" | "line_and_points" | "dashed";
  x: (number | null)[];
  y: (number | null)[];
  low?: (number | null)[];
  high?: (number | null)[];
}

export interface Figure {
  title: string;
  caption: string;
  x_label: string;
  y_label: string;
  traces: Trace[];
}

export interface Table {
  title: string;
  caption: string;
  columns: string[];
  rows: string[][];
}

/** The monitor has only the first members. */
export interface Report {
  title: string;
  description: Description | null;
  results: Results | null;
  setup?: Setup;
  prior?: PriorEdge[];
  wells?: WellReadings[];
  summary?: Record<string, unknown> | null;
  figures?: (Figure & { section: string })[];
  tables?: (Table & { section: string })[];
  /** `options` tells of figures that are options whether the user set them. */
  notes?: { options: Record<string, boolean>; networks: NetworkNotes[] };
  next_plate?: NextPlate | null;
}

/** The network as it was shown at one time. */
export interface Moment {
  version: number;
  groups: { group: string; time: number; edges: Edge[] }[];
}

export interface Status {
  phase: "waiting" | "running" | "finishing" | "ended";
  frames: number;
  frame_age_s: number | null;
  problem: string;
  recording: string;
  results_folder: string;
  sources: { name: string; silent_s: number; stale: boolean }[];
  counters: Counters;
}

export interface RunEntry {
  key: string;
  run: string;
  name: string;
  phase: Status["phase"];
}

export interface LiveState {
  version: number;
  address: string;
  /** Null until the engine has been heard. */
  status: Status | null;
  engine_silent_s: number;
  /** Null if the page has seen this version. */
  update: {
    run: string;
    description: Description | null;
    results: Results | null;
    setup: Setup;
    prior: PriorEdge[];
    new_moments: Moment[];
    kept_moments: number[];
  } | null;
}
