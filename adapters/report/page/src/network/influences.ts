import { count } from "../format";
import { extent, groupBy, unique } from "../lists";
import type { Run } from "../state/run";

/** A sentence for each species that something unmeasured moves. */
export function influenceSentences(run: Run, only?: string): string[] {
  const influences = run.group.hidden_influences.filter(({ species }) => species === (only ?? species));
  const labels = new Map(run.treatments.flatMap(({ series, label }) => series.map((name) => [name, label])));
  return [...groupBy(influences, ({ species }) => species)].map(([species, own]) => {
    const verbs = unique(own.map(({ score }) => (score < 0 ? "lowers" : "raises")));
    const what = `${verbs.length > 1 ? "moves" : verbs[0]} ${species}`;
    const [from, to] = extent(own.flatMap(({ from_time, to_time }) => [from_time, to_time]));
    const series = unique(own.map((one) => one.series));
    const treatments = unique(series.map((name) => labels.get(name) ?? name));
    const where = treatments.length <= 4 ? treatments.join("; ") : count(treatments.length, "treatment");
    const when = run.clock.span(from, to);
    return `Something unmeasured ${what} ${when}, in ${count(series.length, "series", "series")} (${where}).`;
  });
}
