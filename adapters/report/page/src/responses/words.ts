import { number, plainName } from "../format";
import type { Comparison, Response, Responses } from "./model";

/** Rows up to this false discovery rate are responses. */
export const calledAt = 0.05;

export function isCalled({ q }: Response): boolean {
  return q <= calledAt;
}

export function responseKey({ treatment, species }: Response): string {
  return `${treatment}:${species}`;
}

function inputsText(inputs: string): string {
  return inputs.split(" + ").map(plainName).join(" + ");
}

export function comparisonName({ input, given }: Comparison): string {
  const name = input === "time" ? "over time" : inputsText(input);
  return given ? `${name}, with ${inputsText(given)}` : name;
}

export function comparisonText(comparison: Comparison): string {
  return `${comparisonName(comparison)}, against ${inputsText(comparison.control)}`;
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

export function withInterval(value: number | null, low: number | null, high: number | null): string {
  if (value === null) return "–";
  return low === null && high === null
    ? number(value, 2)
    : `${number(value, 2)} (${number(low, 2)} to ${number(high, 2)})`;
}
