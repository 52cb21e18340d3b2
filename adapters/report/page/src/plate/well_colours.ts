// A hue for each input or factor, darker with its level. A well with several has a slice of each.
import { hue, hues, mixed, shade } from "../figure/colours";
import { dotKey, type LegendEntry } from "../figure/legend";
import { plainName } from "../format";
import { groupBy, rising, unique } from "../lists";
import type { Run } from "../state/run";
import type { Treatment } from "../state/treatments";

export const plainFills = {
  untreated: "#ccd4da",
  vehicle: "#9aa7b2",
  blank: "#ffffff",
  unused: "#f1f3f5",
  measured: "#cfe2f1",
};
const mostLevelsNamed = 12;
const mostContextsNamed = 48;

export interface WellColours {
  fills: (treatment: Treatment) => string[];
  legend: LegendEntry[];
}

/** However many there are, none repeats. */
function spreadHue(index: number): string {
  return index < hues ? hue(index) : `hsl(${(index * 137.5) % 360}, 55%, ${index % 2 ? 38 : 55}%)`;
}

/** A series of which nothing is known has only its own name. */
function contextOf({ context, series }: Treatment): string {
  return context === series[0] ? "" : context;
}

export function wellColours(treatments: Treatment[], { doseText }: Run): WellColours {
  const amountsOf = ({ doses, factors }: Treatment) => [...doses, ...factors];
  const given = groupBy(treatments.flatMap(amountsOf), ([name]) => name);
  const names = [...given.keys()];
  const levels = new Map([...given].map(([name, own]) => [name, rising(own.map(([, level]) => level))]));
  const contexts = unique(treatments.map(contextOf).filter((context) => context));
  const fill = (name: string, level: number) => {
    const own = levels.get(name) ?? [];
    return shade(spreadHue(names.indexOf(name)), own.indexOf(level), own.length);
  };
  const contextFill = (context: string) =>
    mixed(spreadHue(names.length + contexts.indexOf(context)), "#fff", 0.25);
  const ramp = (name: string): LegendEntry[] => {
    const own = levels.get(name) ?? [];
    const stride = Math.ceil(own.length / mostLevelsNamed);
    const keys = own
      .filter((_, rank) => (own.length - 1 - rank) % stride === 0)
      .map((level) => ({
        label: own.length > 1 ? doseText(name, level) : plainName(name),
        key: dotKey(fill(name, level)),
      }));
    return own.length > 1 ? [{ label: plainName(name) }, ...keys] : keys;
  };
  const fills = (treatment: Treatment) => {
    const slices = [
      ...(treatment.isUntreated ? [plainFills.untreated] : []),
      ...amountsOf(treatment).map(([name, level]) => fill(name, level)),
      ...(contextOf(treatment) ? [contextFill(treatment.context)] : []),
    ];
    return slices.length > 0 ? slices : [plainFills.measured];
  };
  const legend = [
    ...(treatments.some(({ isUntreated }) => isUntreated)
      ? [{ label: "untreated", key: dotKey(plainFills.untreated) }]
      : []),
    ...contexts.slice(0, mostContextsNamed).map((label) => ({ label, key: dotKey(contextFill(label)) })),
    ...names
      .map(ramp)
      .sort((a, b) => Number(a.length > 1) - Number(b.length > 1))
      .flat(),
  ];
  return { fills, legend };
}
