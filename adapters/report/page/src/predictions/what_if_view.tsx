import { ChartGrid } from "../figure/chart_grid";
import { colours } from "../figure/colours";
import { lineKey } from "../figure/legend";
import { isUneven, type Line, pointsOf } from "../figure/plot";
import { extent } from "../lists";
import { adjust, chosenIndex, useChoices } from "../state/choices";
import { useRun } from "../state/run";
import { Menu, Panel } from "../ui/controls";
import type { Case, WhatIf } from "./model";
import { ValidationTables } from "./validation";

function caseName({ stimuli, inhibitors }: WhatIf, { stimulus, inhibitor }: Case): string {
  return [stimuli[stimulus], inhibitor > 0 && inhibitors[inhibitor]?.name].filter((part) => part).join(" + ");
}

/** How far a species' two curves lie apart, as a share of its level. */
function change(chosen: Case, reference: Case | undefined, species: number): number {
  const [own = [], other = []] = [chosen.mean[species], reference?.mean[species]];
  const gap = extent(own.map((level, time) => Math.abs(level - (other[time] ?? own[0] ?? 0))))[1];
  return gap / (extent([...own, ...other].map(Math.abs))[1] || 1);
}

function Predictions({ whatIf }: { whatIf: WhatIf }) {
  const run = useRun();
  const choices = useChoices();
  const stimulus = chosenIndex(choices.get("stimulus"), whatIf.stimuli.length);
  const inhibitor = chosenIndex(
    choices.get("inhibitor"),
    whatIf.inhibitors.length,
    Math.min(1, whatIf.inhibitors.length - 1),
  );
  const find = (ligand: number, drug: number) =>
    whatIf.cases.find((one) => one.stimulus === ligand && one.inhibitor === drug);
  const chosen = find(stimulus, inhibitor);
  if (!chosen) return null;
  const plainer = find(inhibitor > 0 ? stimulus : whatIf.stimuli.indexOf("untreated"), 0);
  const reference = plainer === chosen ? undefined : plainer;
  const shown = new Map(reference ? [[reference, colours.control]] : []).set(chosen, colours.inhibits);
  const order = [...whatIf.species.keys()].sort(
    (a, b) => change(chosen, reference, b) - change(chosen, reference, a),
  );
  const times = whatIf.times.map(run.clock.at);
  const panel = (species: number) => {
    const name = whatIf.species[species] ?? "";
    const lines = [...shown].map(([one, colour]): Line => {
      return {
        name: caseName(whatIf, one),
        colour,
        style: "line",
        points: pointsOf(times, one.mean[species] ?? [], one.low[species], one.high[species]),
      };
    });
    return {
      title: run.titleOf(name),
      plot: { lines, xLabel: run.clock.label, yLabel: run.unitOf(name), logX: isUneven(times) },
    };
  };
  const legend = [...shown].map(([one, colour]) => ({
    label: `${caseName(whatIf, one)}${one.measured ? "" : " (not measured)"}`,
    key: lineKey(colour),
  }));
  const drugs = whatIf.inhibitors.map(({ name, tried }, index) =>
    tried || index === 0 ? name : `${name} (untried)`,
  );
  const tools = [
    <Menu
      label="Stimulus"
      options={whatIf.stimuli}
      chosen={stimulus}
      choose={(index) => adjust({ stimulus: `${index}` })}
    />,
    <Menu
      label="Inhibitor"
      options={drugs}
      chosen={inhibitor}
      choose={(index) => adjust({ inhibitor: `${index}` })}
    />,
  ];
  return (
    <Panel name="what-if" tools={tools}>
      {chosen.note && <p class="warning">{chosen.note}</p>}
      <ChartGrid
        title={`Predicted: ${caseName(whatIf, chosen)}`}
        items={order}
        caption={`Predictions, not readings: the median and its 90% interval. The species that change most come first. ${chosen.note}`}
        {...{ panel, legend }}
      />
    </Panel>
  );
}

export function WhatIfView() {
  const { group, live } = useRun();
  return (
    <div class="stack">
      {group.what_if && <Predictions whatIf={group.what_if} />}
      {live && <p class="note">The predicted curves are in this run's report.html.</p>}
      {group.validation && (
        <Panel name="validation" title="How far to trust predictions">
          <p>{group.validation.summary}</p>
          <ValidationTables validation={group.validation} />
        </Panel>
      )}
    </div>
  );
}
