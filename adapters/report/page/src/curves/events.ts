// What happened to the samples, as marks on a chart: additions, exclusions and saturation.
import { colours } from "../figure/colours";
import { boxKey, type LegendEntry, signKey } from "../figure/legend";
import type { Plot } from "../figure/plot";
import { listed, plainName } from "../format";
import { groupBy, rising, unique } from "../lists";
import type { Exclusion, WellReadings } from "../model";
import type { Run } from "../state/run";
import type { Treatment } from "../state/treatments";
import type { Coloured } from "./treatment_colours";

const mostRules = 6;

export function samplesOf(run: Run, treatments: Iterable<Treatment>): number[] {
  return [...treatments].flatMap(({ series }) => series.flatMap((name) => run.samplesOf.get(name) ?? []));
}

export function exclusionText(
  run: Run,
  { samples, channels, from_time, to_time, reason }: Exclusion,
): string {
  const where =
    samples.length > 0
      ? listed(
          samples.map((sample) => run.sampleName(sample)),
          4,
        )
      : "all samples";
  const what = listed(
    channels.map((channel) => run.description?.channels[channel] ?? ""),
    3,
  );
  return `${what && `${what} in `}${where} excluded ${run.clock.span(from_time, to_time)}${reason && `: ${reason}`}`;
}

export function exclusionSpans(run: Run, exclusions: Exclusion[]): Plot["spans"] {
  return exclusions.map((one) => ({
    from: run.clock.at(one.from_time ?? -Infinity),
    to: run.clock.at(one.to_time ?? Infinity),
    label: exclusionText(run, one),
  }));
}

export function additionRules(run: Run, treatments: Treatment[], start: number): Plot["rules"] {
  const later = treatments
    .flatMap(({ additions }) => additions)
    .filter(({ time }) => (time ?? start) > start);
  const byTime = groupBy(later, ({ time }) => time ?? 0);
  return (byTime.size > mostRules ? [] : rising(byTime.keys())).map((time) => {
    const names =
      byTime.get(time)?.map(({ input, level }) => `${level === 0 ? "−" : "+"} ${plainName(input)}`) ?? [];
    return { x: run.clock.at(time), label: unique(names).length > 2 ? "added" : unique(names).join(" ") };
  });
}

export function saturation(run: Run, species: string, shown: Coloured, wells: WellReadings[]): Plot["flags"] {
  const channels = run.channelsOf(species);
  const saturated = wells.filter(({ channel, flags }) => channels.includes(channel) && flags.includes("s"));
  return [...(saturated.length > 0 ? shown : [])].flatMap(([treatment, colour]) => {
    const samples = samplesOf(run, [treatment]);
    const own = saturated.filter(({ sample }) => samples.includes(sample));
    const times = rising(own.flatMap(({ time, flags }) => time.filter((_, index) => flags[index] === "s")));
    const stride = Math.ceil(times.length / 40);
    return times
      .filter((_, index) => index % stride === 0)
      .map((time) => ({ x: run.clock.at(time), colour }));
  });
}

export function markLegend(plots: Plot[]): LegendEntry[] {
  const excluded = unique(plots.flatMap(({ spans = [] }) => spans.map(({ label }) => label)));
  return marksKey(
    excluded,
    plots.some(({ flags }) => flags?.length),
  );
}

export function marksKey(excluded: string[], isSaturated: boolean): LegendEntry[] {
  return [
    ...excluded.map((label) => ({ label, key: boxKey(colours.flag, 0.2) })),
    ...(isSaturated
      ? [{ label: "saturated: the true level is higher", key: signKey("▲", colours.soft) }]
      : []),
  ];
}
