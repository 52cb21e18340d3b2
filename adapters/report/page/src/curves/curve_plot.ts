// One species under some treatments, with what was added, left out and saturated.
import { colours } from "../figure/colours";
import { boxKey, type LegendEntry, lineKey, signKey } from "../figure/legend";
import { isUneven, type Line, type Plot, type Point, pointsOf } from "../figure/plot";
import { listed, plainName } from "../format";
import { extent, groupBy, rising, unique } from "../lists";
import type { Curve, Exclusion, WellReadings } from "../model";
import type { Run } from "../state/run";
import type { Treatment } from "../state/treatments";
import { joined, joinedForecast } from "./replicates";

/** Beyond these, bands and points would hide the lines. */
const mostBands = 4;
const mostPoints = 700;
const mostThinLines = 50;
const mostRules = 6;

export type Coloured = Map<Treatment, string>;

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
  "Points: readings. Line: estimated level, the mean of the replicates. Band: its 90% interval. " +
  "Dashed: forecast. Points and bands are left out where they would hide the lines.";

export function samplesOf(run: Run, treatments: Iterable<Treatment>): number[] {
  return [...treatments].flatMap(({ series }) => series.flatMap((name) => run.samplesOf.get(name) ?? []));
}

export function exclusionText(
  run: Run,
  { samples, channels, from_time, to_time, reason }: Exclusion,
): string {
  const where =
    samples.length > 0
      ? listed(
          samples.map((sample) => run.sampleName(sample)),
          4,
        )
      : "all samples";
  const what = listed(
    channels.map((channel) => run.description?.channels[channel] ?? ""),
    3,
  );
  return `${what && `${what} in `}${where} excluded ${run.clock.span(from_time, to_time)}${reason && `: ${reason}`}`;
}

export function exclusionSpans(run: Run, exclusions: Exclusion[]): Plot["spans"] {
  return exclusions.map((one) => ({
    from: run.clock.at(one.from_time ?? -Infinity),
    to: run.clock.at(one.to_time ?? Infinity),
    label: exclusionText(run, one),
  }));
}

export function additionRules(run: Run, treatments: Treatment[], start: number): Plot["rules"] {
  const later = treatments
    .flatMap(({ additions }) => additions)
    .filter(({ time }) => (time ?? start) > start);
  const byTime = groupBy(later, ({ time }) => time ?? 0);
  return (byTime.size > mostRules ? [] : rising(byTime.keys())).map((time) => {
    const names =
      byTime.get(time)?.map(({ input, level }) => `${level === 0 ? "−" : "+"} ${plainName(input)}`) ?? [];
    return { x: run.clock.at(time), label: unique(names).length > 2 ? "added" : unique(names).join(" ") };
  });
}

function saturation(run: Run, species: string, shown: Coloured, wells: WellReadings[]): Plot["flags"] {
  const channels = run.channelsOf(species);
  const saturated = wells.filter(({ channel, flags }) => channels.includes(channel) && flags.includes("s"));
  return [...(saturated.length > 0 ? shown : [])].flatMap(([treatment, colour]) => {
    const samples = samplesOf(run, [treatment]);
    const own = saturated.filter(({ sample }) => samples.includes(sample));
    const times = rising(own.flatMap(({ time, flags }) => time.filter((_, index) => flags[index] === "s")));
    const stride = Math.ceil(times.length / 40);
    return times
      .filter((_, index) => index % stride === 0)
      .map((time) => ({ x: run.clock.at(time), colour }));
  });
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
  const { until } = options;
  const bySeries = new Map(curves.map((curve) => [curve.series, curve]));
  const curvesOf = ({ series }: Treatment) => series.flatMap((name) => bySeries.get(name) ?? []);
  const drawn = [...shown.keys()].flatMap(curvesOf);
  const times = rising(drawn.flatMap(({ time }) => time));
  const isPositive = curves.every(({ reading }) => reading.every((value) => (value ?? 0) >= 0));
  const hasPoints = options.replicates || drawn.reduce((sum, { time }) => sum + time.length, 0) <= mostPoints;
  const lines = [...shown].flatMap(([treatment, colour]): Line[] => {
    const own = curvesOf(treatment);
    const line = (style: Line["style"], points: Point[], name = treatment.label): Line => {
      const kept = points.filter(({ x }) => x <= (until ?? x));
      const band = (point: Point) =>
        shown.size <= mostBands ? point : { ...point, low: point.y, high: point.y };
      return { name, colour, style, points: kept.map((point) => ({ ...band(point), x: clock.at(point.x) })) };
    };
    const each = (style: Line["style"], field: "mean" | "reading") =>
      own
        .slice(0, mostThinLines)
        .map((curve) => line(style, pointsOf(curve.time, curve[field]), curve.series));
    if (until !== undefined)
      return [...each("thin", "reading"), ...(hasPoints ? each("points", "reading") : [])];
    const middle = joined(own, isPositive);
    const readings = own.flatMap(({ time, reading }) => pointsOf(time, reading));
    return [
      ...(options.replicates && own.length > 1 ? each("thin", "mean") : []),
      ...(hasPoints && readings.length <= 2 * mostPoints ? [line("points", readings)] : []),
      line("line", middle),
      line("forecast", joinedForecast(own, middle.at(-1)), `${treatment.label}, forecast`),
    ];
  });
  const exclusions = run.exclusionsOf(samplesOf(run, shown.keys()), run.channelsOf(species));
  return {
    lines,
    xLabel: clock.label,
    yLabel: run.unitOf(species),
    logX: options.logX ?? isUneven(times),
    logY: options.logY,
    rules: additionRules(run, [...shown.keys()], extent(times)[0]),
    spans: exclusionSpans(run, exclusions),
    flags: saturation(run, species, shown, wells)?.filter(({ x }) => x <= clock.at(until ?? Infinity)),
  };
}

export function treatmentLegend(shown: Coloured): LegendEntry[] {
  return [...shown].map(([{ label, series }, colour]) => ({
    label: series.length > 1 ? `${label} (n = ${series.length})` : label,
    key: lineKey(colour),
  }));
}

export function markLegend(plots: Plot[]): LegendEntry[] {
  const excluded = unique(plots.flatMap(({ spans = [] }) => spans.map(({ label }) => label)));
  return marksKey(
    excluded,
    plots.some(({ flags }) => flags?.length),
  );
}

export function marksKey(excluded: string[], isSaturated: boolean): LegendEntry[] {
  return [
    ...excluded.map((label) => ({ label, key: boxKey(colours.flag, 0.2) })),
    ...(isSaturated
      ? [{ label: "saturated: the true level is higher", key: signKey("▲", colours.soft) }]
      : []),
  ];
}
