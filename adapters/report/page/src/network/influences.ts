import { count, listed } from "../format";
import { extent, groupBy, unique } from "../lists";
import type { Run } from "../state/run";

/** A sentence for each species and direction in which something unmeasured moves it. */
export function influenceSentences(run: Run, only?: string): string[] {
  const influences = run.group.hidden_influences.filter(({ species }) => species === (only ?? species));
  const labels = new Map(run.treatments.flatMap(({ series, label }) => series.map((name) => [name, label])));
  const alike = groupBy(influences, ({ species, score }) => `${score < 0 ? "lowers" : "raises"} ${species}`);
  return [...alike].map(([what, own]) => {
    const [from, to] = extent(own.flatMap(({ from_time, to_time }) => [from_time, to_time]));
    const series = unique(own.map((one) => one.series));
    const where = listed(unique(series.map((name) => labels.get(name) ?? name)), 3);
    const when = run.clock.span(from, to);
    return `Something unmeasured ${what} ${when}, in ${count(series.length, "series", "series")} (${where}).`;
  });
}
