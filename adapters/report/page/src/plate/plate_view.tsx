import { useMemo } from "preact/hooks";
import { colours } from "../figure/colours";
import { Figure } from "../figure/figure";
import { dotKey, type LegendEntry, lineKey, signKey } from "../figure/legend";
import { extent, groupBy, unique } from "../lists";
import type { WellReadings } from "../model";
import { adjust, chosenIndex, useChoices } from "../state/choices";
import { useWells } from "../state/fetched";
import { Run, useRun } from "../state/run";
import type { Treatment } from "../state/treatments";
import { Menu, Panel } from "../ui/controls";
import { drawPlate, placeOf, type Well } from "./plate_map";
import { SamplePanel } from "./sample_panel";
import { flagKinds, openSample, SampleTable } from "./sample_table";
import { plainFills, wellColours } from "./well_colours";

const flagSigns = { excluded: "×", saturated: "▲", missing: "?" };

/** Of every sample that has one, whatever its group. */
function treatmentsBySample(run: Run): Map<number, Treatment> {
  const runs = run.results.groups.map((group) =>
    group === run.group ? run : new Run(run, run.results, group),
  );
  const pairs = runs.flatMap(({ treatments, samplesOf }) =>
    treatments.flatMap((one) =>
      one.series.flatMap((name) => samplesOf.get(name) ?? []).map((sample) => [sample, one] as const),
    ),
  );
  return new Map(pairs);
}

/** Each well's readings as a line within a circle of radius 1, all on one scale. */
function sparklines(wells: WellReadings[]): Map<number, string> {
  const [[start, end], [least, most]] = [
    extent(wells.flatMap(({ time }) => time)),
    extent(wells.flatMap(({ value }) => value.filter((read) => read !== null))),
  ];
  const scaled = (value: number, from: number, to: number) =>
    (1.3 * ((value - from) / (to - from || 1) - 0.5)).toFixed(2);
  return new Map(
    wells.map(({ sample, time, value }) => {
      const points = time.flatMap((at, index) =>
        typeof value[index] === "number"
          ? `${scaled(at, start, end)} ${scaled(value[index], most, least)}`
          : [],
      );
      return [sample, points.length > 1 ? `M${points.join("L")}` : ""];
    }),
  );
}

export function PlateView() {
  const run = useRun();
  const { samples, description } = run;
  const choices = useChoices();
  const readings = useWells();
  const chosen = chosenIndex(choices.get("sample"), samples.length, -1);
  const treatments = useMemo(() => treatmentsBySample(run), [run]);
  const looks = useMemo(() => wellColours(unique(treatments.values()), run), [treatments]);
  const flags = new Map(run.results.flagged_samples.map((one) => [one.sample, one]));
  const channels = unique(readings.map(({ channel }) => channel));
  const trace = chosenIndex(
    choices.get("trace"),
    channels.length + 1,
    looks.legend.length === 0 && channels.length > 0 ? 1 : 0,
  );
  const lines = useMemo(
    () => sparklines(readings.filter(({ channel }) => channel === channels[trace - 1])),
    [readings, trace],
  );
  const traceNames = ["nothing", ...channels.map((channel) => description?.channels[channel] ?? "")];

  const wells = samples.flatMap(({ name, plate, role, group }, sample): (Well & { plate: string })[] => {
    const place = placeOf(name);
    if (!place) return [];
    const treatment = treatments.get(sample);
    const kinds = flagKinds.filter((kind) => flags.get(sample)?.[kind]);
    const fills =
      role !== "measured" ? [plainFills[role]] : treatment ? looks.fills(treatment) : [plainFills.unused];
    const facts = [
      name,
      group,
      role !== "measured" ? role : treatment?.label,
      ...kinds.map((kind) => `${flags.get(sample)?.[kind]} ${kind}`),
    ];
    const over = (radius: number) => [
      trace > 0 && <circle r={radius - 1} fill="#fff" opacity={0.6} />,
      trace > 0 && (
        <path
          d={lines.get(sample)}
          transform={`scale(${radius})`}
          fill="none"
          stroke={colours.ink}
          stroke-width={1.3 / radius}
        />
      ),
      kinds[0] && (
        <g transform={`translate(${0.7 * radius} ${-0.7 * radius}) scale(${radius / 24})`}>
          <circle r={8} fill={colours.flag} />
          <text y={4} font-size={12} font-weight={700} fill="#fff">
            {flagSigns[kinds[0]]}
          </text>
        </g>
      ),
    ];
    const label = unique(facts.filter((fact) => fact)).join(", ");
    return [
      {
        ...place,
        plate,
        label,
        fills,
        over,
        flagged: kinds.length > 0,
        selected: sample === chosen,
        open: () => openSample(run, sample),
      },
    ];
  });
  const isPlate =
    wells.length > 0 && (description?.instrument === "plate_reader" || wells.length === samples.length);
  const legend: LegendEntry[] = [
    ...unique(samples.map(({ role }) => role)).flatMap((role) =>
      role === "measured" ? [] : { label: role, key: dotKey(plainFills[role], "#97a3ad") },
    ),
    ...flagKinds.flatMap((kind) =>
      [...flags.values()].some((one) => one[kind] > 0)
        ? { label: `has ${kind} readings`, key: signKey(flagSigns[kind], colours.flag) }
        : [],
    ),
    ...(trace > 0
      ? [{ label: `${traceNames[trace]} over time, on one scale`, key: lineKey(colours.ink, undefined, 1.3) }]
      : []),
    ...looks.legend,
  ];
  const menu = channels.length > 0 && (
    <Menu
      label="In each well, draw"
      options={traceNames}
      chosen={trace}
      choose={(index) => adjust({ trace: `${index}` })}
    />
  );
  return (
    <div class="beside">
      {isPlate ? (
        <Panel name="plate" tools={menu}>
          {[...groupBy(wells, ({ plate }) => plate)].map(([plate, own]) => (
            <Figure
              key={plate}
              title={/plate/i.test(plate) ? plate : `Plate ${plate}`.trim()}
              drawing={drawPlate(own)}
              leastScale={own.length > 96 ? 0.8 : 0}
              legend={legend}
            />
          ))}
        </Panel>
      ) : (
        <Panel name="plate" title="Samples">
          <SampleTable samples={[...samples.keys()]} {...{ treatments, flags }} />
        </Panel>
      )}
      <aside>
        {chosen < 0 && (
          <Panel name="hint">
            <p class="note">
              Click a {isPlate ? "well, or reach it with Tab and the arrow keys," : "sample"} to see its
              readings.
            </p>
          </Panel>
        )}
        {chosen >= 0 && <SamplePanel key={chosen} sample={chosen} wells={readings} />}
        {isPlate && flags.size > 0 && (
          <Panel title="Flagged readings">
            <SampleTable samples={[...flags.keys()]} {...{ treatments, flags }} />
          </Panel>
        )}
      </aside>
    </div>
  );
}
