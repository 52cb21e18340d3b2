import type { ComponentChild } from "preact";
import { useContext } from "preact/hooks";
import { age, number, words } from "../format";
import type { Counters } from "../model";
import { edgeText } from "../network/edges";
import { ConnectionContext } from "../state/live";
import { useRun } from "../state/run";
import { Panel } from "../ui/controls";
import { Facts, Table } from "../ui/table";

/** The members of summary.json that another panel shows. */
const shownElsewhere = [
  "groups",
  "notes",
  "caveats",
  "counters",
  "flagged_samples",
  "settings",
  "frames",
  "tempo",
  "provisional",
  "final",
];

function Listing<T>({
  title,
  columns = [],
  rows,
  cells,
}: {
  title: string;
  columns?: string[];
  rows: T[];
  cells: (row: T) => ComponentChild[];
}) {
  if (rows[0] === undefined) return null;
  const cellColumns = cells(rows[0]).map((_, index) => ({
    title: columns[index],
    cell: (row: T) => cells(row)[index],
  }));
  return (
    <Panel title={title}>
      <Table rows={rows} columns={cellColumns} />
    </Panel>
  );
}

/** Any part of summary.json. Keys stay as they are, since some are file names. */
function tree(value: unknown): ComponentChild {
  if (typeof value === "number") return Number.isInteger(value) ? `${value}` : number(value, 6);
  if (value === null || typeof value !== "object") return `${value ?? "–"}`;
  return <Facts rows={Object.entries(value).map(([key, item]) => [key, tree(item)])} />;
}

function ConnectionPanel() {
  const state = useContext(ConnectionContext)?.state;
  if (!state?.status) return null;
  const { recording, results_folder, sources } = state.status;
  const heard = sources.map(({ name, stale, silent_s }): [string, string] => [
    `source ${name}`,
    stale ? `silent for ${age(silent_s)}` : "heard recently",
  ]);
  return (
    <Panel title="Connection">
      <Facts
        rows={[["engine", state.address], ["recording", recording], ["results", results_folder], ...heard]}
      />
    </Panel>
  );
}

function CounterPanel() {
  const { report, results, group } = useRun();
  const status = useContext(ConnectionContext)?.state?.status;
  const counters = Object.entries<Counters[0]>(
    Object.assign({}, report.summary?.counters, results.counters, group.counters, status?.counters),
  );
  return (
    <Listing
      title="Counters that are not 0"
      rows={counters.filter(([, value]) => value !== 0)}
      cells={([name, value]) => [words(name), number(value)]}
    />
  );
}

export function DetailsView() {
  const { report, group, clock, description } = useRun();
  const summary = Object.entries(report.summary ?? {}).filter(
    ([key, value]) => !shownElsewhere.includes(key) && `${value}` !== "",
  );
  const settings = description?.settings.trim();
  const options = new Map(Object.entries(report.notes?.options ?? {}));
  const figures = Object.entries(group.figures);
  return (
    <div class="masonry">
      <ConnectionPanel />
      {summary.length > 0 && (
        <Panel title="Inputs and version">
          <Facts rows={summary.map(([key, value]) => [words(key), tree(value)])} />
        </Panel>
      )}
      {(settings || options.size > 0) && (
        <Panel name="settings" title="Settings">
          <Facts
            rows={figures.flatMap(([name, value]) =>
              options.has(name)
                ? [[words(name), `${number(value, 6)}, ${options.get(name) ? "set by you" : "by default"}`]]
                : [],
            )}
          />
          {settings && <pre>{settings}</pre>}
        </Panel>
      )}
      <Listing
        title="Found from the data"
        rows={figures.filter(([name]) => !options.has(name))}
        cells={([name, value]) => [words(name), number(value)]}
      />
      <CounterPanel />
      <Listing
        title="Readings set aside as errors"
        columns={["species", "series", "time", "read", "expected"]}
        rows={group.outliers}
        cells={(one) => [
          one.species,
          one.series,
          clock.text(one.time),
          number(one.reading),
          number(one.mean),
        ]}
      />
      <Listing
        title="How the quick estimate changed its mind"
        columns={["time", "edge", "change"]}
        rows={[...group.edge_events].reverse()}
        cells={(event) => [clock.text(event.time), edgeText(event), event.kind]}
      />
    </div>
  );
}
