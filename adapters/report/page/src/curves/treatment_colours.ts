import { colours, hue, hues, shade } from "../figure/colours";
import { type LegendEntry, lineKey } from "../figure/legend";
import { groupBy, unique } from "../lists";
import type { Treatment } from "../state/treatments";

export type Coloured = Map<Treatment, string>;

const mostAtFirst = 48;
const mostKindsAtFirst = 9;

/** As many as can be told apart in one chart. */
export function firstTreatments(all: Treatment[]): Treatment[] {
  const kinds = [...groupBy(all, ({ kind }) => kind).values()];
  if (kinds.length > hues && all.every(({ doses }) => doses.size === 0)) {
    // With no ligands to put first, a few from all over the plate say more than its first row.
    const stride = Math.ceil(kinds.length / mostKindsAtFirst);
    return kinds
      .filter((_, index) => index % stride === 0)
      .flat()
      .slice(0, mostAtFirst);
  }
  return kinds
    .slice(0, kinds.length > hues ? mostKindsAtFirst : hues)
    .flat()
    .slice(0, mostAtFirst);
}

/** A hue for each kind, darker with the dose, and grey for the untreated. Hues stay put while there are enough. */
export function treatmentColours(shown: Treatment[], all: Treatment[]): Coloured {
  const members = groupBy(all, ({ kind }) => kind);
  const untreated = all.filter(({ isUntreated }) => isUntreated);
  const kindsOf = (some: Treatment[]) =>
    unique(some.filter(({ isUntreated }) => !isUntreated).map(({ kind }) => kind));
  const kinds = kindsOf(kindsOf(all).length <= hues ? all : shown);
  const colourOf = (treatment: Treatment) => {
    const own = treatment.isUntreated ? untreated : (members.get(treatment.kind) ?? []);
    const rank = own.indexOf(treatment);
    return shade(
      treatment.isUntreated ? colours.control : hue(kinds.indexOf(treatment.kind)),
      rank,
      own.length,
    );
  };
  return new Map(shown.map((treatment) => [treatment, colourOf(treatment)]));
}

export function treatmentLegend(shown: Coloured): LegendEntry[] {
  return [...shown].map(([{ label, series }, colour]) => ({
    label: series.length > 1 ? `${label} (n = ${series.length})` : label,
    key: lineKey(colour),
  }));
}
