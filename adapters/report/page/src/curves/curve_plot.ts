// One species under some treatments.
import { isUneven, type Line, type Plot, type Point, pointsOf } from "../figure/plot";
import { extent, rising } from "../lists";
import type { Curve, Group, WellReadings } from "../model";
import type { Run } from "../state/run";
import { additionRules, exclusionSpans, samplesOf, saturation } from "./events";
import { joined, joinedForecast, whereRead } from "./replicates";
import type { Coloured } from "./treatment_colours";

/** Beyond these, bands and points would hide the lines. */
const mostBands = 4;
const mostPoints = 700;
const mostThinLines = 50;

export interface CurveOptions {
  /** Undefined leaves it to the times. */
  logX?: boolean;
  logY?: boolean;
  /** Draws each replicate behind the mean. */
  replicates?: boolean;
  /** Only the readings up to this time, without estimates. */
  until?: number;
}

export const curveCaption =
  "Points: readings; ×: one set aside as an outlier. Line: estimated level, the mean of the replicates. Band: its 90% interval. " +
  "Dashed: forecast. Points and bands are left out where they would hide the lines.";

/** In the run's own time, and without a colour. */
type Stroke = Omit<Line, "colour">;

function eachSeries(curves: Curve[], style: Line["style"], field: "mean" | "reading"): Stroke[] {
  return curves
    .slice(0, mostThinLines)
    .map((curve) => ({ name: curve.series, style, points: pointsOf(curve.time, curve[field]) }));
}

function readingStrokes(name: string, curves: Curve[], outliers: Group["outliers"]): Stroke[] {
  const [kept, aside]: [Point[], Point[]] = [[], []];
  for (const { series, time, reading } of curves) {
    const errors = new Set(outliers.filter((one) => one.series === series).map((one) => one.time));
    for (const point of pointsOf(time, reading)) (errors.has(point.x) ? aside : kept).push(point);
  }
  if (kept.length > 2 * mostPoints) return [];
  return [
    { name, style: "points", points: kept },
    { name: `${name}, set aside`, style: "crosses", points: aside },
  ];
}

function estimateStrokes(name: string, curves: Curve[], isPositive: boolean): Stroke[] {
  const points = joined(curves, isPositive);
  return [
    { name, style: "line", points },
    { name: `${name}, forecast`, style: "forecast", points: joinedForecast(curves, points.at(-1)) },
  ];
}

export function curvePlot(
  run: Run,
  species: string,
  curves: Curve[],
  shown: Coloured,
  wells: WellReadings[],
  options: CurveOptions = {},
): Plot {
  const { clock } = run;
  const { until = Infinity, replicates } = options;
  const isRead = curves.some(({ reading }) => reading.some((value) => value !== null));
  const isPositive = curves.every(({ reading }) => reading.every((value) => (value ?? 0) >= 0));
  const bySeries = new Map(curves.map((curve) => [curve.series, isRead ? whereRead(curve) : curve]));
  const curvesOf = (series: string[]) => series.flatMap((name) => bySeries.get(name) ?? []);
  const times = [...shown.keys()].flatMap(({ series }) => curvesOf(series)).flatMap(({ time }) => time);
  const hasPoints = replicates || times.length <= mostPoints;
  const outliers = run.group.outliers.filter((one) => one.species === species);

  const strokes = (name: string, own: Curve[]) =>
    until < Infinity
      ? [...eachSeries(own, "thin", "reading"), ...eachSeries(hasPoints ? own : [], "points", "reading")]
      : [
          ...eachSeries(replicates && own.length > 1 ? own : [], "thin", "mean"),
          ...readingStrokes(name, hasPoints ? own : [], outliers),
          ...estimateStrokes(name, own, isPositive),
        ];
  const placed = ({ x, y, low, high }: Point) => ({
    x: clock.at(x),
    y,
    ...(shown.size <= mostBands ? { low, high } : { low: y, high: y }),
  });
  const lines = [...shown].flatMap(([{ label, series }, colour]) =>
    strokes(label, curvesOf(series)).map((stroke) => ({
      ...stroke,
      colour,
      points: stroke.points.filter(({ x }) => x <= until).map(placed),
    })),
  );
  return {
    lines,
    xLabel: clock.label,
    yLabel: run.unitOf(species),
    logX: options.logX ?? isUneven(rising(times)),
    logY: options.logY,
    rules: additionRules(run, [...shown.keys()], extent(times)[0]),
    spans: exclusionSpans(run, run.exclusionsOf(samplesOf(run, shown.keys()), run.channelsOf(species))),
    flags: saturation(run, species, shown, wells)?.filter(({ x }) => x <= clock.at(until)),
  };
}
