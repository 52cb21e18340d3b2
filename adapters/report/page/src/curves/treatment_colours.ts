import { colours, hue, hues, shade } from "../figure/colours";
import { groupBy, unique } from "../lists";
import type { Treatment } from "../state/treatments";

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
export function treatmentColours(shown: Treatment[], all: Treatment[]): Map<Treatment, string> {
  const members = groupBy(all, ({ kind }) => kind);
  const grey = all.find(({ isUntreated }) => isUntreated)?.kind;
  const kindsOf = (some: Treatment[]) => unique(some.map(({ kind }) => kind)).filter((kind) => kind !== grey);
  const kinds = kindsOf(kindsOf(all).length <= hues ? all : shown);
  const colourOf = (treatment: Treatment) => {
    const own = members.get(treatment.kind) ?? [];
    const rank = own.indexOf(treatment);
    return shade(
      treatment.kind === grey ? colours.control : hue(kinds.indexOf(treatment.kind)),
      rank,
      own.length,
    );
  };
  return new Map(shown.map((treatment) => [treatment, colourOf(treatment)]));
}
