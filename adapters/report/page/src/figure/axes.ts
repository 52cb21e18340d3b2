import { scaleLinear, scaleLog, scaleSymlog } from "d3-scale";
import { number } from "../format";
import { extent } from "../lists";
import type { Line, Plot, Range } from "./plot";
import { textWidth } from "./text";

export interface Axis {
  /** From a value to pixels, and back. */
  to: (value: number) => number;
  from: (pixels: number) => number;
  ticks: { value: number; label: string }[];
}

function* valuesOf(
  lines: Line[],
  field: "x" | "y" | "low" | "high",
  [from, to]: Range = [-Infinity, Infinity],
) {
  for (const { points } of lines)
    for (const point of points) if (point.x >= from && point.x <= to) yield point[field];
}

function widened([least, most]: Range): Range {
  if (least > most) return [0, 1];
  const pad = least < most ? 0 : Math.abs(most) / 10 || 1;
  return [least - pad, most + pad];
}

function measured(plot: Plot): Line[] {
  return plot.lines.filter(({ style }) => style !== "forecast");
}

/** A forecast may lengthen it by a fifth. */
export function wholeX(plot: Plot): Range {
  const [least, most] = extent(
    [...extent(valuesOf(measured(plot), "x")), ...(plot.flags ?? []).map(({ x }) => x)].filter(
      Number.isFinite,
    ),
  );
  const [, furthest] = extent(valuesOf(plot.lines, "x"));
  // A plate's first wells are read a moment after time 0.
  const start = !plot.logX && least > 0 && least < most / 50 ? 0 : least;
  return widened([start, Math.max(most, Math.min(furthest, most + (most - least) / 5))]);
}

/** Of the values within the window, with room for their usual intervals. The widest may run off the chart. */
export function rangeOfY(plot: Plot, window?: Range): Range {
  const fitting = (field: "y" | "low" | "high") =>
    extent([...valuesOf(measured(plot), field, window)].filter((value) => !plot.logY || value > 0));
  const [least, most] = fitting("y");
  if (plot.logY) return least > most ? [1, 10] : [least / 1.05, most * 1.05];
  const widths = measured(plot).flatMap(({ points }) =>
    points.map(({ low, high }) => high - low).filter((width) => width > 0),
  );
  const usualWidth = widths.sort((a, b) => a - b)[Math.floor(widths.length / 2)] ?? 0;
  const reach = Math.max((most - least) / 2, usualWidth);
  const ends = [Math.max(fitting("low")[0], least - reach), Math.min(fitting("high")[1], most + reach)];
  return widened(extent([...ends, ...(plot.zero ? [0] : [])].filter(Number.isFinite)));
}

function label(value: number): string {
  const size = Math.abs(value);
  return size >= 1e6 ? value.toExponential().replace("+", "") : number(value, 7);
}

/** 0 and the powers of ten come first, then 3 or 2 and 5 times them, as far as there is room. */
function logTicks(
  [least, most]: Range,
  start: number,
  to: Axis["to"],
  room: (value: number) => number,
): number[] {
  const powers: number[] = [];
  for (let power = Math.floor(Math.log10(start)); 10 ** power <= most; power++) powers.push(power);
  const times = (factor: number) => powers.map((power) => Number(`${factor}e${power}`));
  const decade = Math.abs(to(most) - to(most / 10));
  const wanted = [0, ...times(1), ...(decade > 110 ? [...times(2), ...times(5)] : times(3))];
  const ticks: number[] = [];
  for (const value of wanted.filter(
    (one) => one >= least && one <= most && (one === 0 || one >= start * 0.99),
  )) {
    const isClear = (other: number) => Math.abs(to(value) - to(other)) >= (room(value) + room(other)) / 2;
    if (ticks.every(isClear)) ticks.push(value);
  }
  return ticks;
}

function axis(domain: Range, pixels: Range, logFrom: number | null, room: (value: number) => number): Axis {
  const linear = scaleLinear(domain, pixels);
  const bent =
    domain[0] > 0 ? scaleLog(domain, pixels) : scaleSymlog(domain, pixels).constant((logFrom ?? 1) / 1.5);
  const scale = logFrom === null ? linear : bent;
  const length = Math.abs(pixels[1] - pixels[0]);
  const even = linear.ticks(
    Math.max(2, Math.min(8, length / (1.5 * room(Number(domain[1].toPrecision(2)))))),
  );
  const uneven = logFrom === null ? [] : logTicks(domain, Math.max(logFrom, domain[0]), scale, room);
  const ticks = (uneven.length >= 2 ? uneven : even).map((value) => ({ value, label: label(value) }));
  return { to: scale, from: scale.invert, ticks };
}

export function xAxis(plot: Plot, window: Range, pixels: Range): Axis {
  const [firstPositive] = extent([...valuesOf(plot.lines, "x")].filter((x) => x > 0));
  const logFrom = plot.logX && Number.isFinite(firstPositive) ? firstPositive : null;
  return axis(window, pixels, logFrom, (value) => textWidth(label(value), 11) + 16);
}

export function yAxis(plot: Plot, window: Range | undefined, pixels: Range): Axis {
  const range = (window ? undefined : plot.yRange) ?? rangeOfY(plot, window);
  return axis(range, pixels, plot.logY ? range[0] : null, () => 22);
}
