import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { Clock, isInhibitor, number, percent } from "../format";
import { groupBy } from "../lists";
import type { Description, Exclusion, Group, Report, Results, Sample, Setup } from "../model";
import type { Source } from "./live";
import { type Treatment, treatmentsOf } from "./treatments";

const noSetup: Setup = { scale: "", series: [], additions: [], exclusions: [], derived: [], targets: [] };

/** One group of one run, with what follows from its description. It is made anew for new results. */
export class Run {
  readonly report: Report;
  readonly live: Source["live"];
  readonly results: Results;
  readonly description: Description | null;
  readonly setup: Setup;
  readonly samples: Sample[];
  readonly clock: Clock;
  /** The command that made the results. */
  readonly analysis: string;
  /** The positions of each series' samples. */
  readonly samplesOf: Map<string | undefined, number[]>;
  readonly treatments: Treatment[];
  private readonly derived: Map<string, Setup["derived"][0]>;

  constructor(
    source: Source,
    results: Results,
    readonly group: Group,
  ) {
    this.report = source.report;
    this.live = source.live;
    this.results = results;
    this.description = this.report.description;
    this.setup = this.report.setup ?? noSetup;
    this.samples = this.description?.samples ?? [];
    this.clock = new Clock(this.description?.time_unit ?? "", group.time);
    this.analysis = `${this.report.summary?.analysis ?? "infer"}`;
    this.samplesOf = groupBy(this.samples.keys(), (sample) => this.seriesOf(sample));
    this.derived = new Map(this.setup.derived.map((one) => [one.species, one]));
    this.treatments = treatmentsOf(this);
  }

  get groupIndex(): number {
    return this.results.groups.indexOf(this.group);
  }

  /** Undefined for a sample of another group, or of no series. */
  seriesOf(sample: number): string | undefined {
    if (this.samples[sample]?.group !== this.group.group) return undefined;
    return this.group.series[this.setup.series[sample] ?? -1];
  }

  /** The channels that a species is worked out from. */
  channelsOf(species: string): number[] {
    const { channel, divisor } = this.derived.get(species) ?? {};
    if (channel === undefined) return [this.description?.channels.indexOf(species) ?? -1];
    return typeof divisor === "number" ? [channel, divisor] : [channel];
  }

  /** The species' name, with what it is divided by. */
  titleOf(species: string): string {
    const [channel, divisor] = this.derived.has(species)
      ? this.channelsOf(species).map((index) => this.description?.channels[index])
      : [];
    if (divisor === undefined) return species;
    return channel === species ? `${species} / ${divisor}` : `${species} (${channel} / ${divisor})`;
  }

  /** The title of an axis of its values. */
  unitOf(species: string): string {
    if (this.group.kinases?.length) return "activity (fold change)";
    const measures = { table: "level", plate_reader: "signal", mass_spectrometer: "intensity" };
    const { instrument = "table", channels = [] } = this.description ?? {};
    const divisor = channels[this.derived.get(species)?.divisor ?? -1];
    const measure = measures[instrument] + (divisor === undefined ? "" : ` per ${divisor}`);
    const scale = this.setup.scale || (instrument !== "table" && "a.u.");
    return scale ? `${measure} (${scale})` : measure;
  }

  /** How the layout wrote an input's doses: what one level is, and in which unit. */
  doseUnit(input: string): { unit: string; dose_per_level: number } {
    return (
      this.description?.dose_units?.find((one) => one.input === input) ?? { unit: "", dose_per_level: 1 }
    );
  }

  readonly doseText = (input: string, level: number): string => {
    const { unit, dose_per_level } = this.doseUnit(input);
    if (unit) return `${number(level * dose_per_level)} ${unit}`;
    return isInhibitor(input) && level <= 1 ? percent(level) : number(level);
  };

  exclusionsOf(samples: number[], channels?: number[]): Exclusion[] {
    const meets = (named: number[], own?: number[]) =>
      named.length === 0 || !own || own.some((one) => named.includes(one));
    return this.setup.exclusions.filter(
      (one) => meets(one.samples, samples) && meets(one.channels, channels),
    );
  }

  sampleName(sample: number): string {
    const { plate = "", name = "" } = this.samples[sample] ?? {};
    return plate === this.samples[0]?.plate && plate === this.samples.at(-1)?.plate
      ? name
      : `${plate} ${name}`;
  }
}

export const RunContext = createContext<Run | null>(null);

export function useRun(): Run {
  const run = useContext(RunContext);
  if (!run) throw new Error("A view is only drawn for a run with results.");
  return run;
}
