// Validation, predictions and plans, as adapters/json writes them.

export interface Score {
  error: number;
  look_up_error: number;
  /** The share of left-out values within their 90% intervals. */
  covered: number;
}

export interface Validation extends Score {
  summary: string;
  conditions: (Score & { condition: string })[];
  species: (Score & { species: string })[];
}

export interface Suggestion {
  rank: number;
  reason: string;
  treatment: string;
  /** It needs an inhibitor that the lab has not used. */
  to_obtain: boolean;
}

export interface Case {
  stimulus: number;
  inhibitor: number;
  measured: boolean;
  note: string;
  /** By species and time. */
  mean: number[][];
  low: number[][];
  high: number[][];
}

export interface WhatIf {
  times: number[];
  species: string[];
  stimuli: string[];
  /** The first is none. */
  inhibitors: { name: string; blocks: string[]; tried: boolean }[];
  cases: Case[];
}

export interface NextPlate {
  wells: {
    well: string;
    role: "experiment" | "control" | "blank";
    group: string;
    treatment: string;
    suggestion: number | null;
  }[];
  csv: string;
}
