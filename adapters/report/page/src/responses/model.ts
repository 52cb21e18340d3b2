// A group's responses and kinases, as adapters/json writes them.

type Numbers = (number | null)[];

/** One comparison of a treatment with its control. */
export interface Comparison {
  /** Inputs joined by " + ", or "time" if the run has none. */
  input: string;
  /** The inputs that both sides have. */
  given: string;
  control: string;
  start: number;
  called: number;
}

export interface DoseResponse {
  dose: number[];
  effect: number[];
  low: number[];
  high: number[];
  fit: { dose: number[]; effect: number[] } | null;
}

export interface Response {
  species: string;
  treatment: number;
  dose: number | null;
  q: number;
  /** At the peak, with its 90% interval. */
  effect: number;
  low: number;
  high: number;
  onset: number | null;
  peak_time: number;
  course: "sustained" | "transient" | "unclear";
  cluster: number | null;
  ec50: number | null;
  ec50_low: number | null;
  ec50_high: number | null;
  /** The share of the response to the other inputs that an inhibitor removes. */
  removed: number | null;
  curve: { mean: Numbers; low: Numbers; high: Numbers };
  dose_response: DoseResponse | null;
}

export interface Responses {
  unit: "log2" | "difference";
  tested: number;
  called: number;
  times: number[];
  treatments: Comparison[];
  /** Most certain first. */
  rows: Response[];
  clusters: { size: number; label: string; shape: number[] }[];
}

export interface KinaseCurve {
  kinase: string;
  series: string;
  time: number[];
  activity: Numbers;
  sd: Numbers;
  substrates: number[];
}
