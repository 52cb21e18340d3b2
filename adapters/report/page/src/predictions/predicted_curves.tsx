import type { ComponentChildren } from "preact";
import { ChartGrid } from "../figure/chart_grid";
import { colours } from "../figure/colours";
import { lineKey } from "../figure/legend";
import { isUneven, type Line, type Point } from "../figure/plot";
import { extent } from "../lists";
import { useRun } from "../state/run";
import { Panel } from "../ui/controls";

export interface Prediction {
  name: string;
  measured: boolean;
  /** By species, in the run's own time. */
  curves: Map<string, Point[]>;
}

interface Props {
  /** Undefined while there is no answer. */
  asked: Prediction | undefined;
  reference: Prediction | undefined;
  note: string;
  tools: ComponentChildren;
}

/** How far two curves lie apart, as a share of their level. Without the other, how far one moves. */
function change(own: Point[] = [], other: Point[] = []): number {
  const gap = extent(own.map(({ y }, time) => Math.abs(y - ((other[time] ?? own[0])?.y ?? 0))))[1];
  return gap / (extent([...own, ...other].map(({ y }) => Math.abs(y)))[1] || 1);
}

export function PredictedCurves({ asked, reference, note, tools }: Props) {
  const run = useRun();
  const shown = new Map<Prediction, string>(reference ? [[reference, colours.control]] : []);
  if (asked) shown.set(asked, colours.inhibits);
  const changes = [...(asked?.curves ?? [])].map(([species, own]) => ({
    species,
    by: change(own, reference?.curves.get(species)),
  }));
  const panel = ({ species }: { species: string }) => {
    const lines = [...shown].map(([{ name, curves }, colour]): Line => {
      const points = curves.get(species)?.map((point) => ({ ...point, x: run.clock.at(point.x) })) ?? [];
      return { name, colour, style: "line", points };
    });
    const logX = isUneven(lines[0]?.points.map(({ x }) => x) ?? []);
    return {
      title: run.titleOf(species),
      plot: { lines, xLabel: run.clock.label, yLabel: run.unitOf(species), logX, zero: true },
    };
  };
  const legend = [...shown].map(([{ name, measured }, colour]) => ({
    label: measured ? name : `${name} (not measured)`,
    key: lineKey(colour),
  }));
  const caption = `Predictions, not readings: the median and its 90% interval. The species that change most come first. ${note}`;
  return (
    <Panel name="what-if" tools={tools}>
      {note && <p class="warning">{note}</p>}
      {asked && (
        <ChartGrid
          title={`Predicted: ${asked.name}`}
          items={changes.sort((a, b) => b.by - a.by)}
          {...{ panel, legend, caption }}
        />
      )}
    </Panel>
  );
}
