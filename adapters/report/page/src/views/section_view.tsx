// A tab of the figures and tables that an analysis added to its report.
import { Chart } from "../figure/chart";
import { mostPrintedCharts } from "../figure/chart_grid";
import { namedLines } from "../figure/plot";
import { unique } from "../lists";
import type { Report } from "../model";
import { useRun } from "../state/run";
import { Panel } from "../ui/controls";
import { useMore } from "../ui/more";
import { Table } from "../ui/table";

function sectionName({ section }: { section: string }): string {
  return section || "Results";
}

export function sectionsOf({ figures = [], tables = [] }: Report): string[] {
  return unique([...figures, ...tables].map(sectionName));
}

export function SectionView({ name }: { name: string }) {
  const { figures = [], tables = [] } = useRun().report;
  const here = <T extends { section: string }>(items: T[]) =>
    items.filter((item) => sectionName(item) === name);
  const [shown, more] = useMore(here(figures).length, 12, mostPrintedCharts);
  return (
    <div class="stack">
      {shown > 0 && (
        <Panel name="figures">
          <div class={shown <= 4 ? "charts few" : "charts"}>
            {here(figures)
              .slice(0, shown)
              .map(({ title, caption, x_label, y_label, traces }) => {
                const [lines, legend] = namedLines(traces);
                return (
                  <Chart
                    plot={{ lines, xLabel: x_label, yLabel: y_label }}
                    height={240}
                    {...{ title, caption, legend }}
                  />
                );
              })}
          </div>
          {more}
        </Panel>
      )}
      {here(tables).map(({ title, caption, columns, rows }) => (
        <Panel title={title}>
          {caption && <p class="note">{caption}</p>}
          <Table
            rows={rows}
            columns={columns.map((title, index) => ({ title, cell: (row: string[]) => row[index] }))}
            step={50}
          />
        </Panel>
      ))}
    </div>
  );
}
