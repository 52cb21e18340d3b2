// A report holds the predictions for a menu of stimuli and inhibitors.
import { pointsOf } from "../figure/plot";
import { adjust, chosenIndex, useChoices } from "../state/choices";
import { Menu } from "../ui/controls";
import type { Case, WhatIf } from "./model";
import { PredictedCurves, type Prediction } from "./predicted_curves";

function predictionOf({ stimuli, inhibitors, species, times }: WhatIf, one: Case): Prediction {
  const name = [stimuli[one.stimulus], one.inhibitor > 0 && inhibitors[one.inhibitor]?.name]
    .filter((part) => part)
    .join(" + ");
  const points = (row: number) => pointsOf(times, one.mean[row] ?? [], one.low[row], one.high[row]);
  return { name, measured: one.measured, curves: new Map(species.map((own, row) => [own, points(row)])) };
}

export function StoredPredictions({ whatIf }: { whatIf: WhatIf }) {
  const { stimuli, inhibitors, cases } = whatIf;
  const choices = useChoices();
  const stimulus = chosenIndex(choices.get("stimulus"), stimuli.length);
  const inhibitor = chosenIndex(
    choices.get("inhibitor"),
    inhibitors.length,
    Math.min(1, inhibitors.length - 1),
  );
  const find = (ligand: number, drug: number) =>
    cases.find((one) => one.stimulus === ligand && one.inhibitor === drug);
  const chosen = find(stimulus, inhibitor);
  const plainer = find(inhibitor > 0 ? stimulus : stimuli.indexOf("untreated"), 0);
  const drugs = inhibitors.map(({ name, tried }, index) =>
    tried || index === 0 ? name : `${name} (untried)`,
  );
  return (
    <PredictedCurves
      asked={chosen && predictionOf(whatIf, chosen)}
      reference={plainer && plainer !== chosen ? predictionOf(whatIf, plainer) : undefined}
      note={chosen?.note ?? ""}
      tools={[
        <Menu
          label="Stimulus"
          options={stimuli}
          chosen={stimulus}
          choose={(index) => adjust({ stimulus: `${index}` })}
        />,
        <Menu
          label="Inhibitor"
          options={drugs}
          chosen={inhibitor}
          choose={(index) => adjust({ inhibitor: `${index}` })}
        />,
      ]}
    />
  );
}
