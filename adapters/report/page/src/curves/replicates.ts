// The curves of a treatment's replicates, joined into one.
import type { Point } from "../figure/plot";
import { extent, mean, rising } from "../lists";
import type { Curve } from "../model";

/** Half the width of a 90% interval, in standard deviations. */
export const z90 = 1.645;

type Estimate = { level: number; sd: number };

/** Before a series' first reading of a species and after its last, the estimates are only guesses. */
export function whereRead(curve: Curve): Curve {
  const read = [...curve.reading.keys()].filter((index) => curve.reading[index] !== null);
  const [from = 0, last = -1] = [read[0], read.at(-1)];
  const part = <T>(values: T[]) => values.slice(from, last + 1);
  const { time, mean, sd, reading, forecasts } = curve;
  return {
    ...curve,
    time: part(time),
    mean: part(mean),
    sd: part(sd),
    reading: part(reading),
    forecasts: last === time.length - 1 ? forecasts : [],
  };
}

/** At rising times, by interpolation; nothing outside the curve. */
function estimatesAt(curve: Curve, times: number[], slack: number): (Estimate | null)[] {
  const last = curve.time.length - 1;
  let next = 0;
  return times.map((time) => {
    if (!(time >= (curve.time[0] ?? Number.NaN) - slack && time <= (curve.time[last] ?? 0) + slack))
      return null;
    while (next < last && (curve.time[next] ?? 0) < time) next++;
    const before = Math.max(next - 1, 0);
    const [from = 0, to = 0] = [curve.time[before], curve.time[next]];
    const share = to > from ? Math.min(1, (time - from) / (to - from)) : 1;
    const between = (values: (number | null)[]) =>
      share * (values[next] ?? Number.NaN) + (share < 1 ? (1 - share) * (values[before] ?? Number.NaN) : 0);
    const level = between(curve.mean);
    return Number.isNaN(level) ? null : { level, sd: between(curve.sd) || 0 };
  });
}

/**
 * The mean of the replicates' estimates, with a 90% interval from their own uncertainty and their spread.
 * Where nothing negative was read, the interval is symmetric on a logarithmic scale and stays above 0.
 */
export function joined(curves: Curve[], isPositive: boolean): Point[] {
  const longest = curves.reduce(
    (best, { time }) => (time.length > best.length ? time : best),
    [] as number[],
  );
  const [step] = extent(longest.slice(1).map((time, index) => time - (longest[index] ?? 0)));
  // Wells are read one after another, so times that are closer than a replicate's own count as one.
  const slack = Number.isFinite(step) ? 0.95 * step : 0;
  const times: number[] = [];
  for (const time of rising(curves.flatMap((curve) => curve.time)))
    if (time >= (times.at(-1) ?? -Infinity) + slack) times.push(time);
  const estimates = curves.map((curve) => estimatesAt(curve, times, slack));
  return times.flatMap((x, index) => {
    const here = estimates.flatMap((own) => own[index] ?? []);
    if (here.length === 0) return [];
    const y = mean(here.map(({ level }) => level));
    const spread = mean(here.map(({ level }) => (level - y) ** 2)) / Math.max(here.length - 1, 1);
    const high = y + z90 * Math.sqrt(mean(here.map(({ sd }) => sd ** 2)) + spread);
    return [{ x, y, low: isPositive && y > 0 ? y ** 2 / high : 2 * y - high, high }];
  });
}

/** From the last estimate on, as far as all replicates that reach that time have forecasts. */
export function joinedForecast(curves: Curve[], last: Point | undefined): Point[] {
  if (!last) return [];
  const going = curves.filter(({ forecasts }) => (forecasts.at(-1)?.time ?? -Infinity) > last.x);
  const steps = going.length > 0 ? Math.min(...going.map(({ forecasts }) => forecasts.length)) : 0;
  const ahead = Array.from({ length: steps }, (_, step) => {
    const of = (field: "time" | "mean" | "low" | "high") =>
      mean(going.map(({ forecasts }) => forecasts[step]?.[field] ?? Number.NaN));
    return { x: of("time"), y: of("mean"), low: of("low"), high: of("high") };
  }).filter(({ x, y, low, high }) => x > last.x && Number.isFinite(y + low + high));
  return ahead.length > 0 ? [last, ...ahead] : [];
}
