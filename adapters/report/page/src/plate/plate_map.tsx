// Wells as a drawing, which the mouse and the arrow keys can walk.
import type { ComponentChild } from "preact";
import { colours } from "../figure/colours";
import type { Drawing } from "../figure/paper";
import { pressable } from "../ui/controls";

const formats = [
  [8, 12],
  [16, 24],
  [32, 48],
] as const;
const [left, top] = [24, 18];

export interface Place {
  row: number;
  column: number;
}

export interface Well extends Place {
  /** All about it, beginning with its name. */
  label: string;
  /** One for each slice. */
  fills: string[];
  /** Drawn over it, about its centre, given its radius. */
  over?: (radius: number) => ComponentChild;
  flagged?: boolean;
  selected?: boolean;
  open: () => void;
}

export function placeOf(name: string): Place | undefined {
  const [, letters, digits] = /^([A-Z]|A[A-F])0?([1-9]|[1-3]\d|4[0-8])$/.exec(name.toUpperCase()) ?? [];
  if (!letters) return undefined;
  return {
    row: 26 * (letters.length - 1) + letters.charCodeAt(letters.length - 1) - 65,
    column: Number(digits) - 1,
  };
}

function rowName(row: number): string {
  return (row >= 26 ? "A" : "") + String.fromCharCode(65 + (row % 26));
}

function slices(fills: string[], radius: number): ComponentChild {
  if (fills.length === 1) return <circle r={radius} fill={fills[0]} />;
  const rim = (slice: number) => {
    const angle = (2 * Math.PI * slice) / fills.length;
    return `${(-radius * Math.sin(angle)).toFixed(1)} ${(-radius * Math.cos(angle)).toFixed(1)}`;
  };
  return fills.map((fill, slice) => (
    <path d={`M0 0L${rim(slice)}A${radius} ${radius} 0 0 0 ${rim(slice + 1)}Z`} fill={fill} />
  ));
}

const arrows = new Map([
  ["ArrowLeft", [0, -1]],
  ["ArrowRight", [0, 1]],
  ["ArrowUp", [-1, 0]],
  ["ArrowDown", [1, 0]],
]);

/** Moves the focus to the nearest well in an arrow's direction, keeping to its row or column if it can. */
function walk(event: KeyboardEvent, wells: Well[]): void {
  const [down = 0, right = 0] = arrows.get(event.key) ?? [];
  const elements = [...(event.currentTarget as Element).querySelectorAll<SVGElement>(".well")];
  const from = wells[elements.indexOf(event.target as SVGElement)];
  if (!from || !(down || right)) return;
  event.preventDefault();
  const costs = wells.map(({ row, column }) => {
    const [rows, columns] = [row - from.row, column - from.column];
    const ahead = rows * down + columns * right;
    return ahead > 0 ? ahead + 100 * Math.abs(rows * right + columns * down) : Infinity;
  });
  if (costs.some(Number.isFinite)) elements[costs.indexOf(Math.min(...costs))]?.focus();
}

export function drawPlate(wells: Well[]): Drawing {
  const holds = ([rows, columns]: readonly [number, number]) =>
    wells.every(({ row, column }) => row < rows && column < columns);
  const [rows, columns] = formats.find(holds) ?? [32, 48];
  const pitch = 720 / columns;
  const radius = 0.43 * pitch;
  const centre = (index: number) => (index + 0.5) * pitch;
  const entry = wells.find(({ selected }) => selected) ?? wells[0];
  const spots = Array.from(
    { length: rows * columns },
    (_, spot) => `M${centre(spot % columns)} ${centre(Math.floor(spot / columns))}h0.01`,
  );
  const content = (
    // biome-ignore lint/a11y/noStaticElementInteractions: the keys come from the wells, which are buttons
    <g
      transform={`translate(${left} ${top})`}
      text-anchor="middle"
      font-size={Math.min(15, 0.55 * pitch)}
      onKeyDown={(event) => walk(event, wells)}
    >
      {Array.from({ length: rows }, (_, row) => (
        <text x={-12} y={centre(row) + 4}>
          {rowName(row)}
        </text>
      ))}
      {Array.from({ length: columns }, (_, column) => (
        <text x={centre(column)} y={-5}>
          {column + 1}
        </text>
      ))}
      <path d={spots.join("")} stroke="#dfe4e8" stroke-width={pitch / 7} stroke-linecap="round" />
      {wells.map((well) => (
        <g
          key={`${well.row} ${well.column}`}
          class={well.flagged ? "well flagged" : "well"}
          transform={`translate(${centre(well.column)} ${centre(well.row)})`}
          {...pressable(well.label, well.open, well === entry)}
        >
          <title>{well.label}</title>
          {well.selected && <circle r={pitch / 2 + 1} fill={colours.marked} />}
          {slices(well.fills, radius)}
          <circle
            r={radius}
            fill="none"
            stroke={well.flagged ? colours.flag : "#97a3ad"}
            stroke-width={well.flagged ? pitch / 20 : 0.8}
          />
          {well.over?.(radius)}
        </g>
      ))}
    </g>
  );
  return { width: left + columns * pitch + 4, height: top + rows * pitch + 4, content };
}
