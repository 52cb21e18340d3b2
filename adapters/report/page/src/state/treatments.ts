// Series that were treated alike are replicates of one treatment.
import { isInhibitor, number, plainName } from "../format";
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
  /** The layout's columns of numbers that are no inputs. */
  factors: Map<string, number>;
  /** What else tells it from others, such as a strain or medium; empty if nothing is needed. */
  context: string;
  /** Treatments of one kind differ only in how much they have of something. */
  kind: string;
  isUntreated: boolean;
}

/** A dose or a time is only named for an input that has several. */
function namer(all: Addition[], run: Run): (additions: Addition[]) => string {
  const { clock, doseText } = run;
  const given = groupBy(
    all.filter(({ level }) => level !== 0),
    ({ input }) => input,
  );
  const varying = (field: "level" | "time") =>
    new Set(
      [...given].flatMap(([input, own]) => (unique(own.map((one) => one[field])).length > 1 ? input : [])),
    );
  const [byDose, byTime] = [varying("level"), varying("time")];
  const part = ([input, own]: [string, Addition[]]) => {
    const [first, next] = own;
    const highest = doseText(input, Math.max(...own.map(({ level }) => level)));
    if (!first || own.length > 2) return `${plainName(input)} varying up to ${highest}`;
    const words = [plainName(input), byDose.has(input) && doseText(input, first.level)];
    if (next?.level === 0) words.push(clock.span(first.time || null, next.time));
    else if (next) words.push(`then ${doseText(input, next.level)} at ${clock.text(next.time)}`);
    else if (byTime.has(input) && first.time !== 0)
      words.push(first.time === null ? "beforehand" : `at ${clock.text(first.time)}`);
    return words.filter((word) => word).join(" ");
  };
  return (additions) => [...groupBy(additions, ({ input }) => input)].map(part).join(" + ");
}

/** A layout without a column of conditions makes them of words, "factor=number" and "input=dose". */
function partsOf(condition: string): Pick<Treatment, "factors" | "context"> {
  const factors = new Map<string, number>();
  const words = condition
    .replace(/(stim|inhibit):[^=]+=\S+/g, "")
    .split(" ")
    .filter((word) => {
      const [, name, value] = /^(.+)=(.+)$/.exec(word) ?? [];
      return name === undefined || Number.isNaN(Number(value)) ? word : !factors.set(name, Number(value));
    });
  return { factors, context: words.join(" ") };
}

function inOrder(a: Treatment, b: Treatment): number {
  const rank = ({ doses, isUntreated }: Treatment) =>
    isUntreated ? -1 : 100 * Number([...doses.keys()].some(isInhibitor)) + doses.size;
  const gaps = (field: "doses" | "factors") =>
    [...a[field]].map(([name, level]) => level - (b[field].get(name) ?? 0));
  return (
    rank(a) - rank(b) ||
    byName(a.kind, b.kind) ||
    [...gaps("doses"), ...gaps("factors")].find((gap) => gap) ||
    byName(a.label, b.label)
  );
}

function describedSeries(run: Run) {
  const added = groupBy(run.setup.additions, ([sample]) => run.seriesOf(sample));
  return run.group.series.map((series) => {
    const additions = (added.get(series) ?? [])
      .filter(([, , time, level]) => !(level === 0 && time === run.group.time && run.results.final))
      .map(([, input, time, level]) => ({ input: run.description?.inputs[input] ?? "", time, level }))
      .sort((a, b) => Number(isInhibitor(a.input)) - Number(isInhibitor(b.input)));
    const sample = run.samples[run.samplesOf.get(series)?.at(-1) ?? -1];
    return { series, additions, isVehicle: sample?.role === "vehicle", ...partsOf(sample?.condition ?? "") };
  });
}

export function treatmentsOf(run: Run): Treatment[] {
  const all = describedSeries(run);
  const hasInputs = all.some(({ additions }) => additions.length > 0);
  const name = namer(
    all.flatMap(({ additions }) => additions),
    run,
  );
  const levels = [
    ...groupBy(
      all.flatMap(({ factors }) => [...factors]),
      ([factor]) => factor,
    ),
  ];
  const [graded] = levels
    .map(([factor, own]) => ({ factor, size: new Map(own.map(([, level]) => [level, 0])).size }))
    .sort((a, b) => b.size - a.size);
  const treated = (one: (typeof all)[0]) => JSON.stringify([one.additions, one.isVehicle, [...one.factors]]);
  const needsContext = [...groupBy(all, treated).values()].some(
    (own) => unique(own.map(({ context }) => context)).length > 1,
  );
  const ungrouped = all.map((one): Treatment => {
    const { series, additions, factors, isVehicle } = one;
    const doses = new Map<string, number>();
    for (const { input, level } of additions) doses.set(input, Math.max(level, doses.get(input) ?? level));
    const isUntreated = additions.length === 0 && (hasInputs || isVehicle);
    // Series of which nothing is known need not be alike.
    const isUnknown = !hasInputs && !isVehicle && factors.size === 0;
    const context = isUnknown ? one.context || series : needsContext ? one.context : "";
    const given = name(additions) || (isVehicle ? "vehicle" : isUntreated && "untreated");
    const label = [given, context, ...[...factors].map(([factor, level]) => `${factor} ${number(level)}`)]
      .filter((part) => part)
      .join(", ");
    const timing = additions.length > 2 * doses.size ? "varying" : additions.map(({ time }) => time);
    const fixed = [...factors].filter(([factor]) => doses.size > 0 || factor !== graded?.factor);
    const kind = JSON.stringify([[...doses.keys()], timing, isVehicle, context, fixed]);
    return { label, series: [series], additions, doses, factors, context, kind, isUntreated };
  });
  const alike = groupBy(ungrouped, ({ additions, factors, label }) =>
    JSON.stringify([additions, [...factors], label]),
  );
  const treatments = [...alike.values()].flatMap((own) =>
    own.slice(0, 1).map((one) => ({ ...one, series: own.flatMap(({ series }) => series) })),
  );
  for (const same of groupBy(treatments, ({ label }) => label).values())
    for (const one of same.length > 1 ? same : []) one.label += ` (${one.series[0]})`;
  return treatments.sort(inOrder);
}

/** The same treatment without those inputs: by default its inhibitors, or else all. */
export function controlOf(treatment: Treatment, all: Treatment[], without?: string[]): Treatment | undefined {
  const background = ({ context, factors }: Treatment) => JSON.stringify([context, [...factors]]);
  const lacking = (inputs: string[]) => {
    const rest = JSON.stringify(treatment.additions.filter(({ input }) => !inputs.includes(input)));
    const fitting = all.filter(
      (one) => one.additions.length < treatment.additions.length && JSON.stringify(one.additions) === rest,
    );
    return (
      fitting.find((one) => background(one) === background(treatment)) ??
      (fitting.length === 1 ? fitting[0] : undefined)
    );
  };
  const inputs = [...treatment.doses.keys()];
  return without ? lacking(without) : (lacking(inputs.filter(isInhibitor)) ?? lacking(inputs));
}
