import { colours, hue, hues, shade } from "../figure/colours";
import { groupBy, unique } from "../lists";
import type { Treatment } from "../state/treatments";

const mostAtFirst = 48;
const mostKindsAtFirst = 8;

/** Treatments of one kind differ only in dose or timing. */
function kindOf({ doses, label, isUntreated }: Treatment): string {
  return doses.size > 0 || isUntreated ? JSON.stringify([...doses.keys()]) : label;
}

/** As many as can be told apart in one chart. */
export function firstTreatments(all: Treatment[]): Treatment[] {
  const kinds = [...groupBy(all, kindOf).values()];
  return kinds
    .slice(0, kinds.length > hues ? mostKindsAtFirst + 1 : hues)
    .flat()
    .slice(0, mostAtFirst);
}

/** A hue for each kind, darker with the dose; the untreated are grey. Hues stay put while there are enough. */
export function treatmentColours(shown: Treatment[], all: Treatment[]): Map<Treatment, string> {
  const kindsOf = (some: Treatment[]) => unique(some.filter((one) => !one.isUntreated).map(kindOf));
  const kinds = kindsOf(kindsOf(all).length <= hues ? all : shown);
  const members = groupBy(all, kindOf);
  return new Map(
    shown.map((treatment) => {
      const kind = kindOf(treatment);
      const own = members.get(kind) ?? [];
      const colour = treatment.isUntreated ? colours.control : hue(kinds.indexOf(kind));
      // With one kind alone, a few doses or timings are clearer in hues of their own.
      if (kinds.length === 1 && own.length <= 4 && !treatment.isUntreated)
        return [treatment, hue(own.indexOf(treatment))];
      return [treatment, shade(colour, own.indexOf(treatment), own.length)];
    }),
  );
}
