import { CurveChart } from "../curves/curve_chart";
import { additionRules, exclusionSpans, exclusionText } from "../curves/events";
import { Chart } from "../figure/chart";
import { colours } from "../figure/colours";
import { dotKey, Legend, type LegendEntry, lineKey, signKey } from "../figure/legend";
import { type Line, type Plot, pointsOf } from "../figure/plot";
import type { WellReadings } from "../model";
import { choose } from "../state/choices";
import { type Run, useRun } from "../state/run";
import type { Treatment } from "../state/treatments";
import { Button, Panel } from "../ui/controls";
import { useMore } from "../ui/more";
import { Facts } from "../ui/table";

const mostBlanks = 12;

function readingsPlot(
  run: Run,
  own: WellReadings,
  blanks: WellReadings[],
  treatment: Treatment | undefined,
): Plot {
  const points = ({ time, value, flags }: WellReadings, flag: string) =>
    pointsOf(
      time.map(run.clock.at),
      value.map((read, index) => (flags[index] === flag ? read : null)),
    );
  const lines: Line[] = [
    ...blanks.map(
      (blank): Line => ({
        name: `blank ${run.sampleName(blank.sample)}`,
        colour: colours.control,
        style: "thin",
        points: points(blank, "o"),
      }),
    ),
    { name: "read", colour: colours.activates, style: "points", points: points(own, "o") },
    { name: "excluded", colour: colours.flag, style: "crosses", points: points(own, "x") },
  ];
  return {
    lines,
    xLabel: run.clock.label,
    yLabel: "as read",
    rules: additionRules(run, treatment ? [treatment] : [], own.time[0] ?? 0),
    spans: exclusionSpans(run, run.exclusionsOf([own.sample], [own.channel])),
    flags: own.time
      .filter((_, index) => own.flags[index] === "s")
      .map((time) => ({ x: run.clock.at(time), colour: colours.flag })),
  };
}

/** A well's own readings before any correction, or another sample's series. */
export function SamplePanel({ sample, wells }: { sample: number; wells: WellReadings[] }) {
  const run = useRun();
  const { role = "", group = "" } = run.samples[sample] ?? {};
  const series = run.seriesOf(sample);
  const treatment = run.treatments.find((one) => series !== undefined && one.series.includes(series));
  const own = wells.filter((well) => well.sample === sample);
  const blanks = wells.filter((well) => well.sample !== sample && run.samples[well.sample]?.role === "blank");
  const has = (flag: string) => own.some(({ flags }) => flags.includes(flag));
  const legend: LegendEntry[] = [
    { label: "reading", key: has("o") && dotKey(colours.activates) },
    { label: "excluded", key: has("x") && signKey("×", colours.flag) },
    { label: "saturated", key: has("s") && signKey("▲", colours.flag) },
    { label: "blank wells", key: blanks.length > 0 && lineKey(colours.control, undefined, 0.8) },
  ].filter(({ key }) => key);
  const species = own.length === 0 && treatment ? run.group.species : [];
  const [count, more] = useMore(species.length, 4, 0);
  return (
    <Panel
      name="sample"
      title={run.sampleName(sample)}
      tools={<Button action={() => choose({ sample: null })}>Close</Button>}
    >
      <Facts
        rows={[
          ["role", role !== "measured" && role],
          ["treatment", treatment?.label !== series && treatment?.label],
          ["series", series],
          ["group", group],
        ]}
      />
      {run.exclusionsOf([sample]).map((one) => (
        <p class="warning">{exclusionText(run, one)}</p>
      ))}
      {own.map((readings) => (
        <Chart
          key={readings.channel}
          title={`${run.sampleName(sample)}: ${run.description?.channels[readings.channel]}`}
          plot={readingsPlot(
            run,
            readings,
            blanks.filter(({ channel }) => channel === readings.channel).slice(0, mostBlanks),
            treatment,
          )}
          height={160}
          legend={legend}
          bare
        />
      ))}
      {own.length > 0 && <Legend entries={legend} />}
      {treatment &&
        series !== undefined &&
        species
          .slice(0, count)
          .map((name) => (
            <CurveChart
              key={name}
              species={name}
              shown={new Map([[{ ...treatment, label: series, series: [series] }, colours.activates]])}
              wells={wells}
              height={160}
            />
          ))}
      {more}
      {own.length === 0 && !treatment && <p class="note">No reading of it is here.</p>}
    </Panel>
  );
}
