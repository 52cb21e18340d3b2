import { colours } from "../figure/colours";
import { isUneven, type Plot, pointsOf } from "../figure/plot";
import { isInhibitor, plainName } from "../format";
import type { Run } from "../state/run";
import type { Response, Responses } from "./model";
import { effectLabel, inputOf } from "./words";

export const doseCaption =
  "Points: the change at the peak, with its 90% interval. Line: the Hill curve, where one fits.";

export function halfDoseName(input: string): string {
  return isInhibitor(input) ? "IC50" : "EC50";
}

export function changePlot(
  { clock }: Run,
  responses: Responses,
  curve: Partial<Response["curve"]>,
  yLabel = effectLabel(responses),
): Plot {
  const points = pointsOf(responses.times.map(clock.at), curve.mean ?? [], curve.low, curve.high);
  const lines = [{ name: "", colour: colours.activates, style: "line" as const, points }];
  return { lines, xLabel: clock.label, yLabel, zero: true, logX: isUneven(responses.times) };
}

export function dosePlot(run: Run, responses: Responses, row: Response): Plot {
  const { dose_response: doses, ec50 } = row;
  const input = inputOf(responses, row);
  const { unit, dose_per_level } = run.doseUnit(input);
  const inUnit = (levels: number[] = []) => levels.map((level) => level * dose_per_level);
  const colour = colours.activates;
  return {
    lines: [
      {
        name: "Hill curve",
        colour,
        style: "line",
        points: pointsOf(inUnit(doses?.fit?.dose), doses?.fit?.effect ?? []),
      },
      {
        name: "",
        colour,
        style: "points",
        points: pointsOf(inUnit(doses?.dose), doses?.effect ?? [], doses?.low, doses?.high),
      },
    ],
    xLabel: `dose of ${plainName(input)}${unit && ` (${unit})`}`,
    yLabel: effectLabel(responses),
    logX: true,
    zero: true,
    rules: ec50 === null ? [] : [{ x: ec50 * dose_per_level, label: halfDoseName(input) }],
  };
}
