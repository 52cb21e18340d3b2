// What a chart shows.
import type { Trace } from "../model";
import { colours, hue } from "./colours";
import { dotKey, type LegendEntry, lineKey } from "./legend";

export interface Point {
  x: number;
  y: number;
  low: number;
  high: number;
}

export interface Line {
  name: string;
  colour: string;
  /** A forecast never sets a scale, and a thin line is a replicate behind its mean. */
  style: Trace["style"] | "forecast" | "thin" | "crosses";
  /** By x. */
  points: Point[];
}

export type Range = [number, number];

export interface Plot {
  lines: Line[];
  xLabel: string;
  yLabel: string;
  /** A logarithmic x axis has room for 0 and below. */
  logX?: boolean;
  logY?: boolean;
  yRange?: Range;
  /** Draws the line y = 0. */
  zero?: boolean;
  /** When something was added. */
  rules?: { x: number; label: string }[];
  /** What was left out. */
  spans?: { from: number; to: number; label: string }[];
  /** When a reading was saturated. */
  flags?: { x: number; colour: string }[];
}

type Numbers = (number | null)[];

/** Points that lack x or y are left out. */
export function pointsOf(xs: Numbers, ys: Numbers, lows: Numbers = [], highs: Numbers = []): Point[] {
  const points: Point[] = [];
  xs.forEach((x, i) => {
    const y = ys[i] ?? null;
    if (x !== null && y !== null) points.push({ x, y, low: lows[i] ?? y, high: highs[i] ?? y });
  });
  return points.sort((a, b) => a.x - b.x);
}

/** Whether times crowd so much at the start that they are better read on a logarithmic axis. */
export function isUneven(times: number[]): boolean {
  const [first = 0, last = 0] = [times[0], times.at(-1)];
  const middle = times[Math.floor((times.length - 1) / 2)] ?? 0;
  return times.length >= 4 && times.length <= 40 && middle - first <= 0.25 * (last - first);
}

/** Traces with one name share a colour and an entry in the legend. */
export function namedLines(traces: Trace[]): [Line[], LegendEntry[]] {
  const names = [...new Set(traces.map(({ name }) => name))];
  const colour = (name: string) => (name ? hue(names.indexOf(name)) : colours.activates);
  const lines = traces.map(({ name, style, x, y, low, high }) => {
    return { name, style, colour: colour(name), points: pointsOf(x, y, low, high) };
  });
  const entry = (label: string) => {
    const line = traces.find(({ name, style }) => name === label && style !== "points");
    const key = line
      ? lineKey(colour(label), line.style === "dashed" ? "5 4" : undefined)
      : dotKey(colour(label));
    return { label, key };
  };
  return [lines, names.filter((name) => name).map(entry)];
}
