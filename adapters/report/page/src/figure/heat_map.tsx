import { number, shortened } from "../format";
import { extent } from "../lists";
import { colours, diverging } from "./colours";
import type { Drawing } from "./paper";
import { textWidth, wrapped } from "./text";

export interface HeatMap {
  rows: { name: string; values: (number | null)[]; open?: () => void }[];
  /** Runs of columns under one title. */
  blocks: { title: string; columns: string[] }[];
  columnsTitle: string;
  scaleTitle: string;
  /** Across all columns. */
  width: number;
}

const tallest = 620;
const blockGap = 8;
const colourSteps = 20;

/** All but the largest few of the values lie within it. */
function limitOf(values: (number | null)[]): number {
  const sizes = values.flatMap((value) => (value ? Math.abs(value) : [])).sort((a, b) => a - b);
  return Number((sizes[Math.floor(0.97 * sizes.length)] ?? 1).toPrecision(2));
}

function colourBar(title: string, limit: number) {
  return (
    <>
      {Array.from({ length: 41 }, (_, step) => (
        <rect x={4 * step} width={4.5} height={10} fill={diverging(step / 20 - 1)} />
      ))}
      {[`≤ ${number(-limit)}`, "0", `≥ ${number(limit)}`].map((label, place) => (
        <text x={82 * place} y={22} text-anchor={(["start", "middle", "end"] as const)[place]}>
          {label}
        </text>
      ))}
      <text y={-5}>{title}</text>
    </>
  );
}

/** Rows are named if they are few enough. */
export function drawHeatMap({ rows, blocks, columnsTitle, scaleTitle, width }: HeatMap): Drawing {
  const limit = limitOf(rows.flatMap(({ values }) => values));
  const named = rows.length <= 60;
  const pitch = named ? Math.min(22, Math.max(13, 400 / rows.length)) : tallest / rows.length;
  const left = named ? 8 + extent(rows.map(({ name }) => textWidth(shortened(name, 30), 11)))[1] : 20;
  const total = blocks.reduce((sum, { columns }) => sum + columns.length, 0);
  const cell = Math.min(56, Math.max(3, (width - left - 10 - blockGap * blocks.length) / total));
  const titles = blocks.map(({ title, columns }) => wrapped(title, 0.92 * columns.length * cell, 11));
  const top = 5 + 13 * Math.max(...titles.map((lines) => lines.length));
  const bottom = top + pitch * rows.length;
  const xs: number[] = [];
  const heads = blocks.map(({ columns }, block) => {
    const start = left + xs.length * cell + block * blockGap;
    xs.push(...columns.map((_, column) => start + column * cell));
    const every = Math.ceil((extent(columns.map((name) => textWidth(name, 11)))[1] + 8) / cell);
    return (
      <>
        <rect x={start} y={top} width={columns.length * cell} height={bottom - top} fill={colours.faint} />
        {titles[block]?.map((line, index, lines) => (
          <text
            x={start}
            y={top - 5 - 13 * (lines.length - 1 - index)}
            font-weight={700}
            font-size={Math.min(11, (10 * columns.length * cell) / textWidth(line, 11))}
          >
            {line}
          </text>
        ))}
        {columns.map(
          (name, column) =>
            column % every === 0 && (
              <text x={start + (column + 0.5) * cell} y={bottom + 13} text-anchor="middle">
                {name}
              </text>
            ),
        )}
      </>
    );
  });
  // One path for each colour keeps a map of thousands of rows light.
  const paths = new Map<number, string>();
  rows.forEach(({ values }, row) => {
    values.forEach((value, column) => {
      if (value === null) return;
      const step = Math.round(colourSteps * Math.max(-1, Math.min(1, value / limit))) + 0;
      const [x, y, w, h] = [xs[column] ?? 0, top + row * pitch, cell, pitch].map((size) => size.toFixed(2));
      paths.set(step, `${paths.get(step) ?? ""}M${x} ${y}h${w}v${h}h-${w}Z`);
    });
  });
  const right = (xs.at(-1) ?? 0) + cell;
  const content = (
    <g font-size={11}>
      {heads}
      {[...paths].map(([step, path]) => (
        <path d={path} fill={diverging(step / colourSteps)} shape-rendering="crispEdges" />
      ))}
      {rows.map(({ name, open }, row) => (
        // biome-ignore lint/a11y/noStaticElementInteractions: the keyboard reaches the same rows in the table
        <g class="row" transform={`translate(0 ${(top + row * pitch).toFixed(2)})`} onClick={open}>
          <title>{name}</title>
          <rect width={right} height={pitch} fill="none" pointer-events="all" />
          {named && (
            <text x={left - 5} y={pitch / 2 + 4} text-anchor="end">
              {shortened(name, 30)}
            </text>
          )}
        </g>
      ))}
      {!named && (
        <text transform={`translate(12 ${(top + bottom) / 2}) rotate(-90)`} text-anchor="middle">
          {number(rows.length)} species
        </text>
      )}
      <text x={(left + right) / 2} y={bottom + 29} text-anchor="middle">
        {columnsTitle}
      </text>
      <g transform={`translate(${left} ${bottom + 54})`}>{colourBar(scaleTitle, limit)}</g>
    </g>
  );
  return { width: Math.max(right + 10, left + 180), height: bottom + 80, content };
}
