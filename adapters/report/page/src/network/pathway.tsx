// The network as a figure.
import { useMemo } from "preact/hooks";
import { colours } from "../figure/colours";
import { Figure } from "../figure/figure";
import { type LegendEntry, lineKey } from "../figure/legend";
import { textWidth } from "../figure/text";
import { isInhibitor, plainName, shortened } from "../format";
import { byName, unique } from "../lists";
import type { Edge } from "../model";
import { type Run, useRun } from "../state/run";
import { pressable } from "../ui/controls";
import {
  type Ends,
  edgeColour,
  edgeKey,
  edgeText,
  inhibits,
  isEngine,
  notesOf,
  priorOf,
  standingOf,
  supportWords,
} from "./edges";
import { layOut, nodeHeight } from "./layout";
import {
  Arrow,
  Blocked,
  type NodeKind,
  NodeShape,
  newColour,
  nodeLooks,
  routePath,
  supportDashes,
} from "./marks";

interface Node {
  name: string;
  lines: string[];
  width: number;
  kind: NodeKind;
  isLigand: boolean;
  isBlocked: boolean;
}

/** A long name takes two lines: a protein above its site, or a drug's target above "inhibitor". */
function linesOf(name: string): string[] {
  const parts = name.length > 7 && (/^(.+) (inhibitor)$/.exec(name) ?? /^(.+?)[_ :](.+)$/.exec(name));
  return (parts ? parts.slice(1) : [name]).map((line) => shortened(line, 22));
}

function nodesOf(run: Run, names: string[]): Node[] {
  const { species, inputs } = run.group;
  const notes = notesOf(run);
  const named = (indices: number[] = []) => new Set(indices.map((index) => species[index]));
  const [measured, stimulated] = [named(notes?.measured), named(notes?.stimulated)];
  const blocked = named(
    run.analysis === "pathway" ? notes?.inhibited : run.setup.targets.map(([, target]) => target),
  );
  const kindOf = (name: string): NodeKind => {
    if (inputs.includes(name)) return isInhibitor(name) ? "inhibitor" : "ligand";
    if (stimulated.has(name)) return "ligand";
    return measured.size === 0 || measured.has(name) ? "measured" : "unmeasured";
  };
  return names.map((name) => {
    const [lines, kind] = [linesOf(plainName(name)), kindOf(name)];
    return {
      name,
      lines,
      kind,
      width: Math.max(40, ...lines.map((line) => textWidth(line, lines.length > 1 ? 11 : 12) + 18)),
      isLigand: kind === "ligand",
      isBlocked: blocked.has(name),
    };
  });
}

function legendOf(
  nodes: Node[],
  edges: Edge[],
  marks: { support: boolean; prior: boolean; dropped: boolean },
): LegendEntry[] {
  const points = [
    { x: 1, y: 6 },
    { x: 22, y: 6 },
  ];
  const entries: (LegendEntry | false)[] = [
    { label: "activates", key: <Arrow points={points} colour={colours.activates} width={2} /> },
    { label: "inhibits", key: <Arrow points={points} colour={colours.inhibits} width={2} blunt /> },
    ...unique(marks.support ? edges.map(({ support }) => support) : [])
      .sort()
      .map((support) => ({
        label: supportWords[support],
        key: lineKey(colours.ink, supportDashes[support], 1.8),
      })),
    marks.prior && {
      label: "new: not in the prior",
      key: lineKey(newColour, undefined, 8),
    },
    marks.dropped && { label: "dropped from the prior", key: lineKey(colours.faint, undefined, 1.2) },
    ...unique(nodes.map(({ kind }) => kind))
      .sort()
      .map((kind) => ({
        label: nodeLooks[kind].words,
        key: (
          <g transform="translate(11 6)">
            <NodeShape kind={kind} width={19} height={11} />
          </g>
        ),
      })),
    nodes.some(({ isBlocked }) => isBlocked) && {
      label: "inhibited in some conditions",
      key: <Blocked x={14} y={6} />,
    },
  ];
  return entries.filter((entry) => !!entry);
}

interface Props {
  edges: Edge[];
  /** Edges of the prior that the data do not keep. */
  dropped: Ends[];
  /** The names of nodes and the keys of edges to highlight. */
  marked: Set<string>;
  /** Undefined leaves it to the width. */
  sideways: boolean | undefined;
  /** Unshrunk, however wide. */
  enlarged: boolean;
  title: string;
  caption: string;
  select: (source: string, target: string | null) => void;
}

export function Pathway({ edges, dropped, marked, sideways, enlarged, title, caption, select }: Props) {
  const run = useRun();
  const prior = useMemo(() => priorOf(run), [run]);
  // The layout depends only on which edges there are, so it stays put while their probabilities change.
  const links = [...edges, ...dropped]
    .map(({ source, target }) => ({ source, target }))
    .sort((a, b) => byName(a.source, b.source) || byName(a.target, b.target));
  const nodes = nodesOf(run, unique(links.flatMap(({ source, target }) => [source, target])));
  const layout = useMemo(() => layOut(nodes, links, sideways), [JSON.stringify(links), sideways]);

  const touches = (edge: Ends) => [edgeKey(edge), edge.source, edge.target].some((key) => marked.has(key));
  const near = new Set(
    edges
      .filter(({ source, target }) => marked.has(source) || marked.has(target))
      .flatMap(({ source, target }) => [source, target]),
  );
  const dimming = (isNear: boolean) => (near.size === 0 || isNear ? 1 : 0.3);
  const route = (ends: Ends) => layout.routes.get(edgeKey(ends)) ?? [];
  const isNew = (edge: Edge) => standingOf(run, prior, edge) === "new";
  const content = [
    dropped.map((ends) => (
      <g key={edgeKey(ends)} class="dropped">
        <title>{`${plainName(ends.source)} to ${ends.target}: dropped from the prior`}</title>
        <Arrow points={route(ends)} colour={colours.faint} width={1} />
      </g>
    )),
    links.map((link) => {
      const edge = edges.find(({ source, target }) => source === link.source && target === link.target);
      if (!edge) return null;
      const halo = marked.has(edgeKey(edge)) ? colours.marked : isNew(edge) ? newColour : "none";
      return (
        <g
          key={edgeKey(edge)}
          class={isNew(edge) ? "edge new" : "edge"}
          data-source={edge.source}
          data-target={edge.target}
          opacity={dimming(touches(edge))}
          {...pressable(edgeText(edge), () => select(edge.source, edge.target), false)}
        >
          <title>{`${edgeText(edge)}: ${edge.probability.toFixed(2)}`}</title>
          <path
            d={routePath(route(edge), layout.sideways)}
            fill="none"
            stroke={halo}
            stroke-width={9}
            opacity={0.5}
            pointer-events="stroke"
          />
          <Arrow
            points={route(edge)}
            colour={edgeColour(edge)}
            width={Math.round(6 + 16 * edge.probability ** 3) / 10}
            blunt={inhibits(edge)}
            dash={isEngine(run) ? supportDashes[edge.support] : undefined}
          />
        </g>
      );
    }),
    nodes.map(({ name, lines, kind, width, isBlocked }) => {
      const { x = 0, y = 0 } = layout.centres.get(name) ?? {};
      return (
        <g
          key={name}
          class={`node ${kind}`}
          data-name={name}
          transform={`translate(${x.toFixed(1)} ${y.toFixed(1)})`}
          opacity={near.size === 0 || near.has(name) ? 1 : 0.55}
          {...pressable(plainName(name), () => select(name, null))}
        >
          <title>{name}</title>
          {marked.has(name) && (
            <rect
              x={-width / 2 - 4}
              y={-nodeHeight / 2 - 4}
              width={width + 8}
              height={nodeHeight + 8}
              rx={8}
              fill={colours.marked}
            />
          )}
          <NodeShape kind={kind} width={width} />
          {lines.map((line, index) => (
            <text
              y={lines.length > 1 ? 11.5 * index - 2 : 4}
              font-size={lines.length > 1 ? 11 : 12}
              text-anchor="middle"
            >
              {line}
            </text>
          ))}
          {isBlocked && <Blocked x={width / 2 - 1} y={1 - nodeHeight / 2} />}
        </g>
      );
    }),
  ];
  const legend = legendOf(nodes, edges, {
    support: isEngine(run),
    prior: edges.some(isNew),
    dropped: dropped.length > 0,
  });
  return (
    <Figure
      drawing={{ ...layout, content }}
      leastScale={enlarged ? 1 : 0.6}
      {...{ title, caption, legend }}
    />
  );
}
