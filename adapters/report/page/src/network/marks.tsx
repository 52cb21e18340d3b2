// How nodes and edges look, in the drawing and in its legend.
import type { Point } from "@dagrejs/dagre";
import { colours } from "../figure/colours";
import type { Edge } from "../model";
import { nodeHeight } from "./layout";

export const nodeLooks = {
  ligand: { words: "stimulus", fill: "#cfeee2", stroke: "#00835f", rx: 12 },
  inhibitor: { words: "inhibitor", fill: "#fde3d5", stroke: "#b5460f", rx: 12 },
  measured: { words: "measured", fill: "#e9f0f6", stroke: "#4a6072", rx: 3 },
  unmeasured: { words: "not measured", fill: "#ffffff", stroke: "#8896a1", rx: 3 },
};
export type NodeKind = keyof typeof nodeLooks;

export const supportDashes: Record<Edge["support"], string | undefined> = {
  perturbed: undefined,
  timing: "7 4",
  prior: "1.5 3.5",
};

export const newColour = "#7ed6a5";

export function NodeShape({
  kind,
  width,
  height = nodeHeight,
}: {
  kind: NodeKind;
  width: number;
  height?: number;
}) {
  const { fill, stroke, rx } = nodeLooks[kind];
  const dash = kind === "unmeasured" ? "3 2" : undefined;
  return (
    <rect
      x={-width / 2}
      y={-height / 2}
      {...{ width, height, fill, stroke }}
      rx={(rx * height) / nodeHeight}
      stroke-dasharray={dash}
    />
  );
}

/** The sign of a species that was inhibited in some conditions. */
export function Blocked({ x, y }: Point) {
  return (
    <g transform={`translate(${x} ${y})`}>
      <circle r={5.5} fill={colours.flag} stroke="#fff" />
      <path d="M-3 0H3" stroke="#fff" stroke-width={1.8} />
    </g>
  );
}

const at = ({ x, y }: Point) => `${x.toFixed(1)} ${y.toFixed(1)}`;

/** A smooth line near the points, which stops `gap` short of the last. */
export function routePath(points: Point[], gap = 0): string {
  const [first, before, last] = [points[0], points.at(-2), points.at(-1)];
  if (!first || !before || !last) return "";
  const short = Math.min(0.9, gap / (Math.hypot(last.x - before.x, last.y - before.y) || 1));
  const between = (a: Point, b: Point, share: number) => ({
    x: a.x + share * (b.x - a.x),
    y: a.y + share * (b.y - a.y),
  });
  const end = between(last, before, short);
  const bends = points.slice(1, -1).map((point, index, inner) => {
    const next = inner[index + 1];
    return `Q${at(point)} ${at(next ? between(point, next, 0.5) : end)}`;
  });
  return `M${at(first)}${bends.join("") || `L${at(end)}`}`;
}

interface ArrowProps {
  points: Point[];
  colour: string;
  width: number;
  /** It ends in a bar. */
  blunt?: boolean;
  dash?: string;
}

export function Arrow({ points, colour, width, blunt, dash }: ArrowProps) {
  const [before, last] = [points.at(-2), points.at(-1)];
  if (!before || !last) return null;
  const head = 5 + 1.4 * width;
  const angle = (Math.atan2(last.y - before.y, last.x - before.x) * 180) / Math.PI;
  const tip = blunt
    ? `M-3 ${-0.6 * head}v${1.2 * head}h-2.4v${-1.2 * head}Z`
    : `M-1 0l${-head} ${-head / 2}v${head}Z`;
  return (
    <>
      <path
        d={routePath(points, blunt ? 4 : head)}
        fill="none"
        stroke={colour}
        stroke-width={width}
        stroke-dasharray={dash}
      />
      <path d={tip} fill={colour} transform={`translate(${at(last)}) rotate(${angle.toFixed(1)})`} />
    </>
  );
}
