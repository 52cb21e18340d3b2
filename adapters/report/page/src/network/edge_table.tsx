import { useMemo } from "preact/hooks";
import type { Edge } from "../model";
import { choose } from "../state/choices";
import { useRun } from "../state/run";
import { Bar, Button } from "../ui/controls";
import { type Column, Table } from "../ui/table";
import {
  edgeColour,
  edgeKey,
  edgeText,
  isEngine,
  measureOf,
  priorOf,
  standingOf,
  supportWords,
} from "./edges";

export function select(source: string | null, target: string | null): void {
  choose({ tab: "Network", source, target });
}

export function ProbabilityBar({ edge }: { edge: Edge }) {
  const digits = useRun().analysis === "latent" ? 4 : 2;
  return <Bar share={edge.probability} colour={edgeColour(edge)} label={edge.probability.toFixed(digits)} />;
}

interface Props {
  edges: Edge[];
  step: number;
  /** Adds each edge's support, and whether it is in the prior. */
  full?: boolean;
  open?: typeof select;
}

export function EdgeTable({ edges, step, full, open = select }: Props) {
  const run = useRun();
  const prior = useMemo(() => priorOf(run), [run]);
  const columns: Column<Edge>[] = [
    {
      title: "edge",
      cell: (edge) => (
        <Button link action={() => open(edge.source, edge.target)}>
          {edgeText(edge)}
        </Button>
      ),
    },
    { title: measureOf(run), cell: (edge) => <ProbabilityBar edge={edge} /> },
  ];
  if (full && isEngine(run))
    columns.push({
      title: "evidence",
      cell: ({ support }) => <span class="whole">{supportWords[support]}</span>,
    });
  if (full && prior.size > 0) columns.push({ title: "prior", cell: (edge) => standingOf(run, prior, edge) });
  return <Table rows={edges} id={edgeKey} {...{ columns, step }} />;
}
