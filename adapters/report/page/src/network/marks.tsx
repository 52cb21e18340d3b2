// How nodes and edges look, in the drawing and in its legend.
import type { Point } from "@dagrejs/dagre";
import { colours } from "../figure/colours";
import type { Edge } from "../model";
import { nodeHeight } from "./layout";

export const nodeLooks = {
  ligand: { words: "stimulus", fill: "#cfeee2", stroke: "#00835f", rx: 14 },
  inhibitor: { words: "inhibitor", fill: "#fde3d5", stroke: "#b5460f", rx: 14 },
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

/** Straight through each layer and curved between them. It stops `gap` short of the last point. */
export function routePath(points: Point[], sideways: boolean, gap = 0): string {
  const steps = points.map((point, index) => {
    const last = points[index - 1];
    if (!last) return `M${at(point)}`;
    if (index === points.length - 1) {
      const short = (axis: "x" | "y") => point[axis] - gap * Math.sign(point[axis] - last[axis]);
      return `L${at({ x: short("x"), y: short("y") })}`;
    }
    const middle = sideways ? { x: (last.x + point.x) / 2 } : { y: (last.y + point.y) / 2 };
    return index % 2
      ? `L${at(point)}`
      : `C${at({ ...last, ...middle })} ${at({ ...point, ...middle })} ${at(point)}`;
  });
  return steps.join("");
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
  const sideways = before.y === last.y;
  const head = 5 + 1.3 * width;
  const angle = (Math.atan2(last.y - before.y, last.x - before.x) * 180) / Math.PI;
  const tip = blunt
    ? `M-3 ${-0.6 * head}v${1.2 * head}h-2.4v${-1.2 * head}Z`
    : `M-1 0l${-head} ${-head / 2}v${head}Z`;
  return (
    <>
      <path
        d={routePath(points, sideways, blunt ? 4 : head)}
        fill="none"
        stroke={colour}
        stroke-width={width}
        stroke-dasharray={dash}
      />
      <path d={tip} fill={colour} transform={`translate(${at(last)}) rotate(${angle.toFixed(1)})`} />
    </>
  );
}
