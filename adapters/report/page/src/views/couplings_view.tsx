import { mixed } from "../figure/colours";
import { Figure } from "../figure/figure";
import { boxKey } from "../figure/legend";
import type { Drawing } from "../figure/paper";
import { textWidth } from "../figure/text";
import { number, shortened } from "../format";
import { unique } from "../lists";
import type { Coupling } from "../model";
import { useRun } from "../state/run";
import { Bar, Panel } from "../ui/controls";
import { type Column, Table } from "../ui/table";

const mostMapped = 28;
const meaning =
  "A coupling is a statistical dependence that remains when the other species are accounted for. " +
  "It has no direction and is not evidence that one species drives the other.";

/** Not the network's colours, so that the two are never taken for each other. */
function colour(share: number): string {
  return mixed("#f6f8f9", share < 0 ? "#7b4fa3" : "#2e8b57", Math.abs(share));
}

function drawMatrix(couplings: Coupling[], strongest: number): Drawing {
  const names = unique(couplings.flatMap(({ a, b }) => [a, b])).slice(0, mostMapped);
  const cell = Math.min(48, Math.floor(500 / names.length));
  const side = cell * names.length;
  const margin = 10 + Math.max(...names.map((name) => textWidth(shortened(name, 22))));
  const square = (a: string, b: string, fill: string, title: string) =>
    names.includes(a) &&
    names.includes(b) && (
      <rect
        x={names.indexOf(a) * cell}
        y={names.indexOf(b) * cell}
        width={cell - 1}
        height={cell - 1}
        fill={fill}
      >
        <title>{title}</title>
      </rect>
    );
  const content = (
    <g transform={`translate(${margin} ${margin})`}>
      <rect width={side} height={side} fill={colour(0)} />
      {names.map((name, index) => [
        <text x={-6} y={(index + 0.5) * cell + 4} text-anchor="end">
          {shortened(name, 22)}
        </text>,
        <text transform={`translate(${(index + 0.5) * cell + 4} -6) rotate(-90)`}>
          {shortened(name, 22)}
        </text>,
        square(name, name, "#dfe4e8", name),
      ])}
      {couplings.map(({ a, b, coupling }) => {
        const look = [colour(coupling / strongest), `${a} and ${b}: ${number(coupling)}`] as const;
        return [square(a, b, ...look), square(b, a, ...look)];
      })}
    </g>
  );
  return { width: margin + side, height: margin + side, content };
}

export function CouplingsView() {
  const { couplings } = useRun().group;
  const strongest = Math.abs(couplings[0]?.coupling ?? 0) || 1;
  const legend = [-1, -0.5, 0, 0.5, 1].map((share) => ({
    label: number(share * strongest, 2),
    key: boxKey(colour(share)),
  }));
  const columns: Column<Coupling>[] = [
    { title: "pair", cell: ({ a, b }) => `${a} and ${b}` },
    {
      title: "coupling",
      cell: ({ coupling }) => (
        <Bar
          share={Math.abs(coupling) / strongest}
          colour={colour(Math.sign(coupling))}
          label={number(coupling, 2)}
        />
      ),
    },
    { title: "correlation", numeric: true, cell: ({ correlation }) => number(correlation, 2) },
  ];
  return (
    <div class="beside">
      <Panel name="couplings">
        <Figure
          title="Couplings: association, not cause"
          drawing={drawMatrix(couplings, strongest)}
          legend={legend}
          caption={meaning}
        />
      </Panel>
      <aside>
        <Panel title="Strongest pairs">
          <Table rows={couplings} columns={columns} step={20} />
        </Panel>
      </aside>
    </div>
  );
}
