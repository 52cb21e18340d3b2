// A pathway's layers, from the ligands onwards. Dagre places the nodes, and the lanes of long edges.
import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel, type Point } from "@dagrejs/dagre";
import { extent, groupBy } from "../lists";
import { type Ends, edgeKey } from "./edges";

export const nodeHeight = 28;
const margin = 12;
/** A wider pathway runs from left to right instead. */
const widestDownwards = 1250;

export interface Box {
  name: string;
  width: number;
  isLigand: boolean;
}

export interface Layout {
  width: number;
  height: number;
  sideways: boolean;
  centres: Map<string, Point>;
  /** By the edges' keys: from source to target, where each enters and leaves the layers on its way. */
  routes: Map<string, Point[]>;
}

/** The links that close a cycle, and so point back: those that start furthest from the ligands. */
function feedback(boxes: Box[], links: Ends[]): Set<Ends> {
  const leaving = groupBy(links, ({ source }) => source);
  const reached = new Set(boxes.filter(({ isLigand }) => isLigand).map(({ name }) => name));
  // A set's loop also visits what is added on the way, so this goes breadth first.
  const spread = (names: Set<string>, next: (name: string) => string[]) => {
    for (const name of names) for (const other of next(name)) names.add(other);
    return names;
  };
  const targetsOf = (name: string) => leaving.get(name)?.map(({ target }) => target) ?? [];
  for (const name of [undefined, ...leaving.keys()])
    spread(name === undefined ? reached : reached.add(name), targetsOf);
  const below = new Map(boxes.map(({ name }) => [name, [] as string[]]));
  const back = new Set<Ends>();
  for (const link of [...reached].flatMap((name) => leaving.get(name) ?? [])) {
    const closes = spread(new Set([link.target]), (name) => below.get(name) ?? []).has(link.source);
    if (closes) back.add(link);
    else below.get(link.source)?.push(link.target);
  }
  return back;
}

/** Spreads the ends of edges along each side of a node, in the order in which they lead away. */
function spreadEnds(ends: { side: string; breadth: number; end: Point; next: Point }[]): void {
  for (const own of groupBy(ends, ({ side }) => side).values()) {
    own.sort((a, b) => a.next.x - b.next.x);
    own.forEach(({ end, breadth }, index) => {
      end.x += Math.min(11, (breadth - 8) / own.length) * (index - (own.length - 1) / 2);
    });
  }
}

/** In here x runs along a layer and y from layer to layer, also if the result is turned sideways. */
function layered(boxes: Box[], links: Ends[], sideways: boolean): Layout {
  const gaps = {
    nodesep: sideways ? 10 : 18,
    edgesep: 8,
    ranksep: (sideways ? 70 : 28) + Math.min(30, links.length / 4),
  };
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>({ multigraph: true }).setGraph(gaps);
  // Dagre keeps nodes in plain objects, so a user's name must not be a key.
  const ids = new Map(boxes.map(({ name }, index) => [name, `n${index}`]));
  const id = (name: string) => ids.get(name) ?? "";
  for (const { name, width } of boxes)
    graph.setNode(id(name), sideways ? { width: nodeHeight, height: width } : { width, height: nodeHeight });
  const back = feedback(boxes, links);
  const arcs = links.map((link, index) => {
    const [upper, lower] = back.has(link) ? [link.target, link.source] : [link.source, link.target];
    return { link, v: id(upper), w: id(lower), name: `e${index}` };
  });
  for (const { v, w, name } of arcs) graph.setEdge(v, w, {}, name);
  // An unseen root holds the ligands level with each other, and nothing above them.
  const sources = boxes.filter(({ name }) => graph.inEdges(id(name))?.length === 0);
  graph.setNode("root", { width: 0, height: 0 });
  for (const { name, isLigand } of sources) graph.setEdge("root", id(name), { weight: isLigand ? 100 : 0 });
  layout(graph, { useDynamic: false });

  const placed = (node: string) => ({ x: 0, y: 0, ...graph.node(node) });
  const nodes = boxes.map(({ name }) => ({ ...placed(id(name)), name }));
  const layers = [...groupBy(nodes, ({ y }) => y)].map(([y, own]) => ({
    y,
    half: extent(own.map(({ height }) => height))[1] / 2,
  }));
  const half = (y: number) => layers.find((layer) => layer.y === y)?.half ?? 0;
  const ends: Parameters<typeof spreadEnds>[0] = [];
  const routes = arcs.map(({ link, v, w, name }) => {
    const [upper, lower] = [placed(v), placed(w)];
    const lanes = (graph.edge(v, w, name).points ?? []).slice(1, -1).filter(({ y }) => half(y) > 0);
    const [start, end] = [
      { x: upper.x, y: upper.y + upper.height / 2 },
      { x: lower.x, y: lower.y - lower.height / 2 },
    ];
    ends.push(
      { side: `below ${v}`, breadth: upper.width, end: start, next: lanes[0] ?? lower },
      { side: `above ${w}`, breadth: lower.width, end, next: lanes.at(-1) ?? upper },
    );
    return { link, start, end, lanes, from: upper.y + half(upper.y), to: lower.y - half(lower.y) };
  });
  spreadEnds(ends);

  const [left, right] = extent([
    ...nodes.flatMap(({ x, width }) => [x - width / 2, x + width / 2]),
    ...routes.flatMap(({ lanes }) => lanes.map(({ x }) => x)),
  ]);
  const [top, bottom] = extent(layers.flatMap(({ y, half }) => [y - half, y + half]));
  const turned = (x: number, y: number) => (sideways ? { x: y, y: x } : { x, y });
  const moved = ({ x, y }: Point) => turned(x - left + margin, y - top + margin);
  const size = turned(right - left + 2 * margin, bottom - top + 2 * margin);
  const route = ({ link, start, end, lanes, from, to }: (typeof routes)[0]): [string, Point[]] => {
    const passes = lanes.flatMap(({ x, y }) => [
      { x, y: y - half(y) },
      { x, y: y + half(y) },
    ]);
    // Next to the target it runs straight, for the arrowhead.
    const [after, before] = back.has(link) ? [9, 0] : [0, 9];
    const points = [start, { ...start, y: from + after }, ...passes, { ...end, y: to - before }, end].map(
      moved,
    );
    return [edgeKey(link), back.has(link) ? points.reverse() : points];
  };
  return {
    width: size.x,
    height: size.y,
    sideways,
    centres: new Map(nodes.map((node) => [node.name, moved(node)])),
    routes: new Map(routes.map(route)),
  };
}

/** Downwards, unless that is too wide or `sideways` says otherwise. */
export function layOut(boxes: Box[], links: Ends[], sideways?: boolean): Layout {
  const first = layered(boxes, links, sideways ?? false);
  if (sideways !== undefined || first.width <= widestDownwards) return first;
  const second = layered(boxes, links, true);
  return second.width < first.width ? second : first;
}
