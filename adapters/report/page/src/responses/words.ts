import { isInhibitor, number, plainName } from "../format";
import type { Run } from "../state/run";
import type { Comparison, Response, Responses } from "./model";

/** Rows up to this false discovery rate are responses. */
export const calledAt = 0.05;

export function isCalled({ q }: Response): boolean {
  return q <= calledAt;
}

export function responseKey({ treatment, species }: Response): string {
  return `${treatment}:${species}`;
}

/** "MEK inhibitor at 0.9" for "inhibit:MEK at 0.9". */
function inputsText(inputs: string): string {
  const plain = (input: string) => input.replace(/^.*?(?= at |$)/, plainName);
  return inputs.split(" + ").map(plain).join(" + ");
}

/** As in suggestions: "EGF 50 ng/ml + MEK inhibitor (90% block)". A level of 1 is not written in `given`. */
function givenText(run: Run, given: string): string {
  const dosed = (part: string) => {
    const [, input = part, written = "1"] = part.match(/^(.*) at ([-+.\de]+)$/) ?? [];
    const [name, dose] = [plainName(input), run.doseText(input, Number(written))];
    if (run.doseUnit(input).unit) return `${name} ${dose}`;
    return written === "1" ? name : isInhibitor(input) ? `${name} (${dose} block)` : `${name} ${dose}`;
  };
  return given.split(" + ").map(dosed).join(" + ");
}

export function comparisonName(run: Run, { input, given }: Comparison): string {
  const name = input === "time" ? "over time" : inputsText(input);
  return given ? `${name}, with ${givenText(run, given)}` : name;
}

export function comparisonText(run: Run, comparison: Comparison): string {
  const { input, given, control, start } = comparison;
  const against =
    control === given
      ? `the same without ${inputsText(input)}`
      : start !== 0 && control.startsWith("time ")
        ? run.clock.text(start)
        : control;
  return `${comparisonName(run, comparison)}, against ${against}`;
}

export function effectLabel({ unit }: Responses): string {
  return unit === "log2" ? "log2 fold change" : "difference from control";
}

export function effectText({ effect }: Response, { unit }: Responses): string {
  const direction = effect < 0 ? "down" : "up";
  return unit === "log2"
    ? `${direction} ${number(2 ** Math.abs(effect), 2)}-fold`
    : `${direction} by ${number(Math.abs(effect), 2)}`;
}

export function withInterval(value: number, low: number | null, high: number | null): string {
  const [middle, from, to] = [value, low, high].map((one) => one !== null && number(one, 2));
  const interval = from && to ? `${from} to ${to}` : from ? `at least ${from}` : to && `at most ${to}`;
  return interval ? `${middle} (${interval})` : `${middle}`;
}

export function inputOf({ treatments }: Responses, row: Response): string {
  return treatments[row.treatment]?.input ?? "";
}

/** The EC50 or IC50 in the layout's unit; empty if there is none. */
export function halfDoseText(run: Run, responses: Responses, row: Response): string {
  if (row.ec50 === null) return "";
  const { unit, dose_per_level } = run.doseUnit(inputOf(responses, row));
  const dose = (level: number | null) => level && level * dose_per_level;
  return `${withInterval(row.ec50 * dose_per_level, dose(row.ec50_low), dose(row.ec50_high))} ${unit}`.trim();
}
