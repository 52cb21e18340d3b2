// What the program writes: adapters/json/results_json.cpp, adapters/report/report.cpp and tools/monitor/view.cpp.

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

export interface Suggestion {
  rank: number;
  action: string;
  target: string;
  gain: number | null;
  reason: string;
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
  samples: Sample[];
  settings: string;
}

export interface Trace {
  name: string;
  style: "line" | "points" | "line_and_points" | "dashed";
  x: (number | null)[];
  y: (number | null)[];
  low?: (number | null)[];
  high?: (number | null)[];
  /** Drawn in grey, behind the others, and left out of the legend. */
  faint?: boolean;
}

export interface Figure {
  title: string;
  caption?: string;
  x_label: string;
  y_label: string;
  traces: Trace[];
  y_range?: [number, number];
}

export interface Table {
  title: string;
  caption: string;
  columns: string[];
  rows: string[][];
}

export interface Report {
  title: string;
  description: Description | null;
  results: Results | null;
  summary: Record<string, unknown> | null;
  figures: (Figure & { section: string })[];
  tables: (Table & { section: string })[];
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
    new_moments: Moment[];
    kept_moments: number[];
  } | null;
}
