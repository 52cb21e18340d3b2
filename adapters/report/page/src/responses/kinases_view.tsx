import { useMemo } from "preact/hooks";
import { z90 } from "../curves/replicates";
import { Figure, useWidth } from "../figure/figure";
import { drawHeatMap } from "../figure/heat_map";
import { matches, number } from "../format";
import { groupBy, mean, rising } from "../lists";
import { openTab } from "../state/choices";
import { type Run, useRun } from "../state/run";
import { Button, NotFound, Panel, useSearch } from "../ui/controls";
import { type Column, Table } from "../ui/table";

/** Between these, only those whose change is beyond its 90% interval. */
const fewestMapped = 12;
const mostMapped = 50;
const mostBlocks = 8;

interface Activity {
  treatment: string;
  time: number;
  activity: number;
  sd: number;
  substrates: number;
}

interface Kinase {
  name: string;
  activities: Activity[];
  /** The one that stands out most from its uncertainty. */
  clearest: Activity;
}

function clarity({ activity, sd }: Activity): number {
  return Math.abs(activity) / sd;
}

/** The first time at which it has made half of its clearest change. */
function onset({ activities, clearest }: Kinase): number {
  return Math.min(
    ...activities.filter(({ activity }) => activity / clearest.activity >= 0.5).map(({ time }) => time),
    clearest.time,
  );
}

/** With the replicates averaged, and the clearest change first. */
function kinasesOf({ group, treatments }: Run): Kinase[] {
  const labels = new Map(treatments.flatMap(({ series, label }) => series.map((name) => [name, label])));
  const kinases = [...groupBy(group.kinases ?? [], ({ kinase }) => kinase)].flatMap(([name, curves]) => {
    const points = curves.flatMap(({ series, time, activity, sd, substrates }) =>
      time.flatMap((at, i): Activity[] => {
        const [level, spread] = [activity[i] ?? null, sd[i] ?? null];
        if (level === null || spread === null) return [];
        return [
          {
            treatment: labels.get(series) ?? series,
            time: at,
            activity: level,
            sd: spread,
            substrates: substrates[i] ?? 0,
          },
        ];
      }),
    );
    const activities = [...groupBy(points, ({ treatment, time }) => `${time} ${treatment}`).values()].flatMap(
      (own) =>
        own.slice(0, 1).map((first) => ({
          ...first,
          activity: mean(own.map(({ activity }) => activity)),
          sd: Math.sqrt(mean(own.map(({ sd }) => sd ** 2)) / own.length),
          substrates: Math.max(...own.map(({ substrates }) => substrates)),
        })),
    );
    const [clearest] = [...activities].sort((a, b) => clarity(b) - clarity(a));
    return clearest ? [{ name, activities, clearest }] : [];
  });
  return kinases.sort((a, b) => clarity(b.clearest) - clarity(a.clearest));
}

export function KinasesView() {
  const run = useRun();
  const { clock } = run;
  const [width, box] = useWidth();
  const [search, searchBox] = useSearch();
  const kinases = useMemo(() => kinasesOf(run), [run]).filter(({ name }) => matches(name, search));
  const mapped = kinases.filter(
    ({ clearest }, rank) => rank < fewestMapped || (rank < mostMapped && clarity(clearest) >= z90),
  );
  const measured = groupBy(
    mapped.flatMap(({ activities }) => activities),
    ({ treatment }) => treatment,
  );
  const blocks = run.treatments
    .map(({ label }) => ({ title: label, times: rising(measured.get(label)?.map(({ time }) => time) ?? []) }))
    .filter(({ times }) => times.length > 0)
    .slice(0, mostBlocks);
  const open = (species: string) => () => openTab("Curves", { species });
  const rows = mapped
    .sort((a, b) => Math.sign(b.clearest.activity) - Math.sign(a.clearest.activity) || onset(a) - onset(b))
    .map(({ name, activities, clearest }) => ({
      name: `${name} (${clearest.substrates})`,
      values: blocks.flatMap(({ title, times }) =>
        times.map(
          (at) =>
            activities.find(({ treatment, time }) => treatment === title && time === at)?.activity ?? null,
        ),
      ),
      open: open(name),
    }));
  const columns: Column<Kinase>[] = [
    {
      title: "kinase",
      order: ({ name }) => name,
      cell: ({ name }) => (
        <Button link action={open(name)}>
          {name}
        </Button>
      ),
    },
    {
      title: "sites",
      numeric: true,
      order: ({ clearest }) => clearest.substrates,
      cell: ({ clearest }) => clearest.substrates,
    },
    {
      title: "log2 change ± sd",
      numeric: true,
      order: ({ clearest }) => clearest.activity,
      cell: ({ clearest }) => `${clearest.activity.toFixed(2)} ± ${clearest.sd.toFixed(2)}`,
    },
    {
      title: "at",
      numeric: true,
      order: ({ clearest }) => clearest.time,
      cell: ({ clearest }) => clock.text(clearest.time),
    },
    ...(run.treatments.length > 1
      ? [{ title: "treatment", cell: ({ clearest }: Kinase) => clearest.treatment }]
      : []),
  ];
  const map = {
    rows,
    width,
    columnsTitle: clock.label,
    scaleTitle: "activity (log2 change)",
    blocks: blocks.map(({ title, times }) => ({
      title,
      columns: times.map((time) => number(clock.at(time))),
    })),
  };
  const caption = `The ${rows.length} kinases with the clearest change, by direction and onset. In brackets: the substrate sites that were read. Grey: none was read.`;
  return (
    <div class="beside">
      <Panel name="kinases" tools={searchBox}>
        <div ref={box}>
          {rows.length > 0 ? (
            <Figure title="Kinase activities" drawing={drawHeatMap(map)} caption={caption} leastScale={0.8} />
          ) : (
            <NotFound search={search} among="kinases" />
          )}
        </div>
      </Panel>
      <aside>
        <Panel title="Each kinase's clearest change">
          <Table rows={kinases} columns={columns} id={({ name }) => name} sorting="sort" />
        </Panel>
      </aside>
    </div>
  );
}
