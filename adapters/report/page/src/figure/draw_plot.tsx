// A plot as SVG, which the screen, the printer and the saved file all show.
import type { ComponentChild } from "preact";
import { type Axis, wholeX, xAxis, yAxis } from "./axes";
import { colours } from "./colours";
import type { Drawing } from "./paper";
import type { Line, Plot, Range } from "./plot";
import { textWidth } from "./text";

/** Between the frame and the outermost values. */
const inset = 7;

export interface PlotDrawing extends Drawing {
  x: Axis;
  y: Axis;
}

function marksOf({ name, colour, style, points }: Line, x: Axis, y: Axis): [ComponentChild, ComponentChild] {
  // On a logarithmic axis, what is not positive lies below the chart.
  const at = (along: number, up: number) =>
    `${x.to(along).toFixed(1)} ${(Number.isFinite(y.to(up)) ? y.to(up) : 9999).toFixed(1)}`;
  const each = (shape: string) => points.map((point) => `M${at(point.x, point.y)}${shape}`).join("");
  const through = (field: "y" | "low" | "high") => points.map((point) => at(point.x, point[field]));
  const stroke = {
    fill: "none",
    stroke: colour,
    "stroke-linejoin": "round",
    "data-name": name,
    class: style,
  } as const;
  const bars = () => points.map((point) => `M${at(point.x, point.low)}L${at(point.x, point.high)}`).join("");
  const interval =
    points.some(({ low, high }) => low !== high) &&
    (style === "points" ? (
      <path d={bars()} stroke={colour} opacity={0.55} />
    ) : (
      <path
        d={`M${[...through("high"), ...through("low").reverse()].join("L")}Z`}
        fill={colour}
        opacity={style === "forecast" ? 0.07 : 0.16}
      />
    ));
  const dots = () => (
    <path
      d={each("h0.01")}
      {...stroke}
      stroke-linecap="round"
      stroke-width={points.length > 150 ? 2.4 : points.length > 50 ? 3.4 : 4.6}
      opacity={0.75}
    />
  );
  if (style === "points") return [interval, dots()];
  if (style === "crosses") return [null, <path d={each("m-2.5 -2.5l5 5m0 -5l-5 5")} {...stroke} />];
  const line = (
    <path
      d={`M${through("y").join("L")}${points.length === 1 ? "h2" : ""}`}
      {...stroke}
      stroke-width={style === "thin" ? 0.7 : style === "forecast" ? 1.2 : 1.8}
      stroke-dasharray={style === "dashed" || style === "forecast" ? "5 4" : undefined}
      opacity={style !== "thin" ? 1 : points.length > 100 ? 0.22 : 0.5}
    />
  );
  return style === "thin" ? [line, null] : [interval, [line, style === "line_and_points" && dots()]];
}

function annotations(
  { rules = [], spans = [], flags = [] }: Plot,
  x: Axis,
  [left, right]: Range,
  bottom: number,
) {
  const within = (value: number) =>
    Number.isFinite(value) ? Math.min(Math.max(x.to(value), left), right) : value < 0 ? left : right;
  let free = 0;
  return [
    spans.map(({ from, to, label }) => (
      <rect
        class="excluded"
        x={within(from) - 1}
        width={within(to) - within(from) + 2}
        height={bottom}
        fill={colours.flag}
        opacity={0.08}
      >
        <title>{label}</title>
      </rect>
    )),
    rules.map(({ x: at, label }) => {
      const hasRoom = x.to(at) >= free;
      if (hasRoom) free = x.to(at) + textWidth(label, 10) + 6;
      return (
        <g class="addition">
          <path d={`M${x.to(at)} 0V${bottom}`} stroke={colours.soft} stroke-dasharray="2 3" />
          <text x={x.to(at) + 3} y={13} font-size={10} fill={colours.soft}>
            {hasRoom && label}
          </text>
        </g>
      );
    }),
    flags.map(({ x: at, colour }) => (
      <path class="saturated" d={`M${x.to(at).toFixed(1)} 0l3.5 6h-7Z`} fill={colour} />
    )),
  ];
}

/** `window` is the part of the x axis that is zoomed to. */
export function drawPlot(plot: Plot, width: number, height: number, window?: Range): PlotDrawing {
  const bottom = height - 34;
  const y = yAxis(plot, window, [bottom - inset, inset + (plot.flags?.length ? 5 : 0)]);
  const left = Math.round(24 + Math.max(14, ...y.ticks.map(({ label }) => textWidth(label, 11))));
  const right = width - 6;
  const x = xAxis(plot, window ?? wholeX(plot), [left + inset, right - inset]);
  const marks = plot.lines.filter(({ points }) => points.length > 0).map((line) => marksOf(line, x, y));
  const content = (
    <g font-size={11}>
      {y.ticks.map(({ value, label }) => (
        <g class="y" transform={`translate(0 ${y.to(value).toFixed(1)})`}>
          <path d={`M${left} 0H${right}`} stroke={plot.zero && value === 0 ? colours.faint : colours.grid} />
          <text x={left - 5} y={4} text-anchor="end">
            {label}
          </text>
        </g>
      ))}
      {x.ticks.map(({ value, label }) => (
        <g class="x" transform={`translate(${x.to(value).toFixed(1)} ${bottom})`}>
          <path d="M0 0V4" stroke={colours.soft} />
          <text y={15} text-anchor="middle">
            {label}
          </text>
        </g>
      ))}
      <svg
        x={left}
        width={right - left}
        height={bottom}
        viewBox={`${left} 0 ${right - left} ${bottom}`}
        aria-hidden="true"
      >
        {annotations(plot, x, [left, right], bottom)}
        {marks.map(([behind]) => behind)}
        {marks.map(([, before]) => before)}
      </svg>
      <path d={`M${left} 0V${bottom}H${right}`} fill="none" stroke={colours.soft} />
      <text x={(left + right) / 2} y={height - 4} text-anchor="middle">
        {plot.xLabel}
        {plot.logX && ", log scale"}
      </text>
      <text
        transform={`translate(11 ${Math.max(bottom, Math.min(height, textWidth(plot.yLabel, 11))) / 2}) rotate(-90)`}
        text-anchor="middle"
        font-size={Math.min(11, (11 * height) / textWidth(plot.yLabel, 11))}
      >
        {plot.yLabel}
      </text>
    </g>
  );
  return { width, height, content, x, y };
}

/** Several plots as the panels of one figure. */
export function drawPanels(panels: { title: string; plot: Plot }[]): Drawing {
  const [width, height] = [280, 220];
  const columns = Math.min(panels.length, panels.length > 9 ? 4 : 3);
  const content = panels.map(({ title, plot }, index) => (
    <g transform={`translate(${(index % columns) * width} ${Math.floor(index / columns) * height})`}>
      <text x={20} y={12} font-weight={700} font-size={Math.min(12, (11 * (width - 30)) / textWidth(title))}>
        {title}
      </text>
      <g transform="translate(0 20)">{drawPlot(plot, width - 12, height - 30).content}</g>
    </g>
  ));
  return { width: columns * width, height: Math.ceil(panels.length / columns) * height, content };
}
