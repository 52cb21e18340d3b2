// Series that were treated alike are replicates of one treatment.
import { type Clock, isInhibitor, number, percent, plainName } from "../format";
import { byName, groupBy, unique } from "../lists";
import type { Run } from "./run";

export interface Addition {
  input: string;
  /** Null if it was before the run. */
  time: number | null;
  level: number;
}

export interface Treatment {
  /** No other treatment of the group has it. */
  label: string;
  series: string[];
  additions: Addition[];
  /** The highest level of each input that it has, stimuli first. */
  doses: Map<string, number>;
  condition: string;
  isUntreated: boolean;
}

export function doseText(input: string, level: number): string {
  return isInhibitor(input) && level <= 1 ? percent(level) : number(level);
}

/** A dose or a time is only named for an input that has several. */
function namer(all: Addition[][], clock: Clock): (additions: Addition[]) => string {
  const given = groupBy(
    all.flat().filter(({ level }) => level !== 0),
    ({ input }) => input,
  );
  const varying = (field: "level" | "time") =>
    new Set(
      [...given].flatMap(([input, own]) => (unique(own.map((one) => one[field])).length > 1 ? input : [])),
    );
  const [byDose, byTime] = [varying("level"), varying("time")];
  const part = ([input, [first, ...later]]: [string, Addition[]]) => {
    if (!first || later.length > 1) return `${plainName(input)} (varying)`;
    const [next] = later;
    const words = [plainName(input), byDose.has(input) && doseText(input, first.level)];
    if (next?.level === 0) words.push(clock.span(first.time, next.time));
    else if (next) words.push(`then ${doseText(input, next.level)} at ${clock.text(next.time)}`);
    else if (byTime.has(input))
      words.push(first.time === null ? "beforehand" : `at ${clock.text(first.time)}`);
    return words.filter((word) => word).join(" ");
  };
  return (additions) => [...groupBy(additions, ({ input }) => input)].map(part).join(" + ");
}

function inOrder(a: Treatment, b: Treatment): number {
  const kind = ({ doses, isUntreated }: Treatment) =>
    isUntreated ? -1 : 100 * Number([...doses.keys()].some(isInhibitor)) + doses.size;
  const inputs = ({ doses }: Treatment) => [...doses.keys()].join();
  const doses = [...a.doses].map(([input, level]) => level - (b.doses.get(input) ?? 0));
  return (
    kind(a) - kind(b) || byName(inputs(a), inputs(b)) || doses.find((by) => by) || byName(a.label, b.label)
  );
}

export function treatmentsOf(run: Run): Treatment[] {
  const added = groupBy(run.setup.additions, ([sample]) => run.seriesOf(sample));
  const all = run.group.series.map((series) => {
    const additions = (added.get(series) ?? [])
      .map(([, input, time, level]) => ({ input: run.description?.inputs[input] ?? "", time, level }))
      .sort((a, b) => Number(isInhibitor(a.input)) - Number(isInhibitor(b.input)));
    const sample = run.samples[run.samplesOf.get(series)?.at(-1) ?? -1];
    const isVehicle = sample?.role === "vehicle";
    return { series, additions, isVehicle, condition: sample?.condition ?? "" };
  });
  const hasInputs = all.some(({ additions }) => additions.length > 0);
  // Series of which nothing is known need not be alike.
  const alike = groupBy(all, ({ series, additions, condition, isVehicle }) =>
    JSON.stringify([additions, isVehicle, condition, hasInputs || condition || isVehicle ? "" : series]),
  );
  const name = namer(
    all.map(({ additions }) => additions),
    run.clock,
  );
  const treatments = [...alike.values()].flatMap((members): Treatment[] => {
    if (!members[0]) return [];
    const { series, additions, condition, isVehicle } = members[0];
    const doses = new Map<string, number>();
    for (const { input, level } of additions) doses.set(input, Math.max(level, doses.get(input) ?? level));
    const isUntreated = additions.length === 0 && (hasInputs || isVehicle);
    const label =
      name(additions) || (isVehicle ? "vehicle" : isUntreated ? "untreated" : condition || series);
    return [{ label, series: members.map((one) => one.series), additions, doses, condition, isUntreated }];
  });
  for (const suffix of [(one: Treatment) => one.condition, (one: Treatment) => one.series[0]]) {
    for (const same of groupBy(treatments, ({ label }) => label).values())
      for (const one of same.length > 1 ? same : []) if (suffix(one)) one.label += `, ${suffix(one)}`;
  }
  return treatments.sort(inOrder);
}

/** The same treatment without those inputs: by default its inhibitors, or else all. */
export function controlOf(treatment: Treatment, all: Treatment[], without?: string[]): Treatment | undefined {
  if (treatment.isUntreated) return undefined;
  const dropped = without ?? [...treatment.doses.keys()].filter(isInhibitor);
  const rest = JSON.stringify(treatment.additions.filter(({ input }) => !dropped.includes(input)));
  const matching =
    dropped.length > 0
      ? all.filter((one) => one !== treatment && JSON.stringify(one.additions) === rest)
      : [];
  const fitting = matching.length > 0 || without ? matching : all.filter((one) => one.isUntreated);
  return fitting.find((one) => one.condition === treatment.condition) ?? fitting[0];
}
