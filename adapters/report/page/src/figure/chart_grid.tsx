import type { ComponentChild } from "preact";
import { useMore } from "../ui/more";
import { Chart } from "./chart";
import { drawPanels } from "./draw_plot";
import { Frame } from "./figure";
import { Legend } from "./legend";
import type { Labels } from "./paper";
import type { Plot } from "./plot";

export const mostPrintedCharts = 120;

export interface GridPanel extends Omit<Labels, "caption"> {
  plot: Plot;
  heading?: ComponentChild;
}

/** Charts with one legend and caption. Each can be saved, and so can those in view as one figure. */
export function ChartGrid<T>({
  items,
  panel,
  step = 12,
  ...labels
}: Labels & { items: T[]; panel: (item: T) => GridPanel; step?: number }) {
  const [shown, more] = useMore(items.length, step, mostPrintedCharts);
  const panels = items.slice(0, shown).map(panel);
  return (
    <Frame {...labels} bare draw={() => drawPanels(panels)}>
      <Legend entries={labels.legend ?? []} />
      <div class="charts">
        {panels.map((one) => (
          <Chart key={one.title} legend={labels.legend} caption={labels.caption} {...one} bare />
        ))}
      </div>
      {more}
      <figcaption class="note">{labels.caption}</figcaption>
    </Frame>
  );
}
