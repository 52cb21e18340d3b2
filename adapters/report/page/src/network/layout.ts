// A pathway's layers, from the ligands downwards, by dagre.
import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel, type Point } from "@dagrejs/dagre";
import { groupBy } from "../lists";
import { type Ends, edgeKey } from "./edges";

export const nodeHeight = 24;
/** A node with more ends than this below it has them in several rows. */
const leavesInRow = 7;

export interface Box {
  name: string;
  width: number;
  /** It belongs in the top row. */
  isLigand: boolean;
}

export interface Layout {
  width: number;
  height: number;
  centres: Map<string, Point>;
  /** By the edges' keys. */
  routes: Map<string, Point[]>;
}

/** Where there is a cycle, the links with the least `weight` point upwards. */
export function layOut(boxes: Box[], links: (Ends & { weight: number })[], sideways: boolean): Layout {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>().setGraph({
    rankdir: sideways ? "LR" : "TB",
    acyclicer: "greedy",
    nodesep: sideways ? 8 : 14,
    edgesep: 7,
    ranksep: links.length > 30 ? 36 : 46,
    marginx: 8,
    marginy: 8,
  });
  // Dagre keeps nodes in plain objects, so a user's name must not be a key.
  const ids = new Map(boxes.map(({ name }, index) => [name, `n${index}`]));
  const id = (name: string) => ids.get(name) ?? "";
  for (const { name, width } of boxes) graph.setNode(id(name), { width, height: nodeHeight });

  const ends = groupBy(
    links.flatMap(({ source, target }) => [source, target]),
    (name) => name,
  );
  for (const own of groupBy(links, ({ source }) => source).values()) {
    const leaves = own.filter(({ target }) => !sideways && ends.get(target)?.length === 1);
    const rows = Math.ceil(leaves.length / leavesInRow);
    for (const link of own) {
      const minlen = leaves.includes(link) ? 1 + (leaves.indexOf(link) % rows) : 1;
      graph.setEdge(id(link.source), id(link.target), { weight: link.weight, minlen });
    }
  }
  // An unseen root holds the ligands level with each other, and above everything else.
  const hasLigands = boxes.some(({ isLigand }) => isLigand);
  const targets = new Set(links.map(({ target }) => target));
  if (hasLigands) graph.setNode("root", { width: 0, height: 0 });
  for (const { name, isLigand } of hasLigands ? boxes : []) {
    if (isLigand && !targets.has(name)) graph.setEdge("root", id(name), { weight: 100 });
  }
  layout(graph, { useDynamic: false });

  const centres = boxes.map(({ name }) => ({ name, x: 0, y: 0, ...graph.node(id(name)) }));
  const routes = links.map((link) => ({
    link,
    points: graph.edge(id(link.source), id(link.target)).points ?? [],
  }));
  const corners = [
    ...routes.flatMap(({ points }) => points),
    ...centres.flatMap(({ x, y, width }) =>
      [-1, 1].map((side) => ({ x: x + (side * width) / 2, y: y + (side * nodeHeight) / 2 })),
    ),
  ];
  const margin = 12;
  const [left, top] = [
    Math.min(...corners.map(({ x }) => x)) - margin,
    Math.min(...corners.map(({ y }) => y)) - margin,
  ];
  const moved = ({ x, y }: Point) => ({ x: x - left, y: y - top });
  return {
    width: Math.max(0, ...corners.map(({ x }) => x - left + margin)),
    height: Math.max(0, ...corners.map(({ y }) => y - top + margin)),
    centres: new Map(centres.map((centre) => [centre.name, moved(centre)])),
    routes: new Map(routes.map(({ link, points }) => [edgeKey(link), points.map(moved)])),
  };
}
