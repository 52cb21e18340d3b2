// A hue for each input, darker with the dose. A well with several inputs has a slice of each.
import { hue, mixed, shade } from "../figure/colours";
import { dotKey, type LegendEntry } from "../figure/legend";
import { isInhibitor, plainName } from "../format";
import { byName, groupBy, rising, unique } from "../lists";
import { doseText, type Treatment } from "../state/treatments";

export const plainFills = {
  untreated: "#ccd4da",
  vehicle: "#9aa7b2",
  blank: "#ffffff",
  unused: "#f1f3f5",
  measured: "#cfe2f1",
};
const mostDosesNamed = 12;
const mostConditionsNamed = 24;

export interface WellColours {
  fills: (treatment: Treatment) => string[];
  legend: LegendEntry[];
}

/** Hues that lie far apart, however many there are. */
function spreadHue(index: number, total: number): string {
  return total <= 12 ? hue(index) : `hsl(${Math.round(index * 137.5) % 360}, 55%, ${index % 2 ? 38 : 52}%)`;
}

function byCondition(treatments: Treatment[]): WellColours {
  const names = unique(treatments.map(({ condition }) => condition).filter((name) => name));
  const fill = (name: string) =>
    name ? mixed(spreadHue(names.indexOf(name), names.length), "#fff", 0.3) : plainFills.measured;
  return {
    fills: ({ condition }) => [fill(condition)],
    legend: names.slice(0, mostConditionsNamed).map((label) => ({ label, key: dotKey(fill(label)) })),
  };
}

export function wellColours(treatments: Treatment[]): WellColours {
  const given = groupBy(
    treatments.flatMap(({ doses }) => [...doses]),
    ([input]) => input,
  );
  if (given.size === 0) return byCondition(treatments);
  const inputs = [...given.keys()].sort(
    (a, b) => Number(isInhibitor(a)) - Number(isInhibitor(b)) || byName(a, b),
  );
  const levels = new Map([...given].map(([input, own]) => [input, rising(own.map(([, level]) => level))]));
  const fill = (input: string, level: number) => {
    const own = levels.get(input) ?? [];
    return shade(spreadHue(inputs.indexOf(input), inputs.length), own.indexOf(level), own.length);
  };
  const entries = (input: string): LegendEntry[] => {
    const own = levels.get(input) ?? [];
    const stride = Math.ceil(own.length / mostDosesNamed);
    const named = own.filter((_, rank) => (own.length - 1 - rank) % stride === 0);
    const keys = named.map((level) => ({
      label: own.length > 1 ? doseText(input, level) : plainName(input),
      key: dotKey(fill(input, level)),
    }));
    return own.length > 1 ? [{ label: plainName(input) }, ...keys] : keys;
  };
  const ramps = inputs.map(entries);
  return {
    fills: ({ doses }) =>
      doses.size > 0 ? [...doses].map(([input, level]) => fill(input, level)) : [plainFills.untreated],
    legend: [
      ...(treatments.some(({ doses }) => doses.size === 0)
        ? [{ label: "untreated", key: dotKey(plainFills.untreated) }]
        : []),
      ...ramps.filter((ramp) => ramp.length === 1).flat(),
      ...ramps.filter((ramp) => ramp.length > 1).flat(),
    ],
  };
}
