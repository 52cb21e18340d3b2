import { Chart } from "./chart";
import { type Child, html, note, panel, Slot, table } from "./dom";
import { age, edgeText, number, words } from "./format";
import type { Counters, Group, Report, Status } from "./model";
import type { Store, View } from "./store";

function listPanel<T>(title: string, columns: string[], rows: T[], cells: (row: T) => Child[]): Child {
  return rows.length > 0 && panel(title, [], table(columns, rows, cells, 25));
}

function numberCells([name, value]: [string, number | null]): Child[] {
  return [words(name), number(value)];
}

function counterPanel(counters: (Counters | undefined)[]): Child {
  const rows = Object.entries(Object.assign({}, ...counters) as Counters);
  const zeros = rows.filter(([, value]) => value === 0).map(([name]) => words(name));
  const counted = table(
    [],
    rows.filter(([, value]) => value !== 0),
    numberCells,
  );
  return (
    rows.length > 0 && panel("Counters", [], counted, zeros.length > 0 && note(`None: ${zeros.join(", ")}.`))
  );
}

/** Any part of summary.json, as nested tables. Keys stay as they are, since some are file names. */
function tree(value: unknown): Child {
  if (typeof value === "number") return Number.isInteger(value) ? `${value}` : number(value, 6);
  if (value === null || typeof value !== "object") return html("span", { class: "text" }, `${value ?? "–"}`);
  if (Array.isArray(value)) return table([], value, (item) => [tree(item)], 10);
  return table([], Object.entries(value), ([key, item]) => [key, tree(item)], 40);
}

function statusPanel(status: Status, address: string): Child {
  const rows = [
    ["engine", address],
    ["recording", status.recording],
    ["results", status.results_folder],
    ...status.sources.map(({ name, stale, silent_s }) => [
      `source ${name}`,
      stale ? `silent for ${age(silent_s)}` : "heard recently",
    ]),
  ];
  return listPanel(
    "Connection",
    [],
    rows.filter(([, value]) => value),
    (row) => row,
  );
}

function findingPanels(store: Store, group: Group): Child[] {
  const { clock } = store;
  return [
    listPanel(
      "Edges that came and went",
      ["time", "edge", "change"],
      [...group.edge_events].reverse(),
      (event) => [clock.text(event.time), edgeText(event), event.kind],
    ),
    listPanel(
      "Unmeasured influences",
      ["species", "series", "when", "score"],
      group.hidden_influences,
      (one) => [
        one.species,
        one.series,
        `${clock.text(one.from_time)} to ${clock.text(one.to_time)}`,
        number(one.score, 2),
      ],
    ),
    listPanel(
      "Readings set aside",
      ["species", "series", "time", "read", "expected"],
      group.outliers,
      (one) => [one.species, one.series, clock.text(one.time), number(one.reading), number(one.mean)],
    ),
  ];
}

/** The members of summary.json that another panel shows. */
const shownElsewhere = [
  "groups",
  "notes",
  "counters",
  "flagged_samples",
  "settings",
  "frames",
  "tempo",
  "provisional",
  "final",
];

export class DetailsView implements View {
  private readonly status = new Slot();
  private readonly rest = new Slot();
  readonly element = html("div", { class: "masonry" }, this.status.element, this.rest.element);

  constructor(private readonly store: Store) {}

  render(): void {
    const { group, live, report } = this.store;
    const status = live?.status;
    const counters = [
      report.summary?.counters as Counters,
      report.results?.counters,
      group?.counters,
      status?.counters,
    ];
    const sources = status?.sources.map(({ name, stale, silent_s }) => [name, stale && age(silent_s)]);
    this.status.show([counters, sources, status?.recording], () => [
      counterPanel(counters),
      live && status && statusPanel(status, live.address),
    ]);
    const notes = new Set([...((report.summary?.notes as string[]) ?? []), ...(report.results?.notes ?? [])]);
    const summary = Object.entries(report.summary ?? {}).filter(
      ([key, value]) => !shownElsewhere.includes(key) && `${value}` !== "",
    );
    const settings = `${report.description?.settings ?? report.summary?.settings ?? ""}`.trim();
    this.rest.show([live?.version, group?.group], () => [
      listPanel("Inputs and version", [], summary, ([key, value]) => [words(key), tree(value)]),
      listPanel("What was assumed", [], [...notes], (text) => [text]),
      panel("Settings", [], settings ? html("pre", {}, settings) : note("All defaults.")),
      listPanel("Chosen from the data", [], Object.entries(group?.figures ?? {}), numberCells),
      ...(group ? findingPanels(this.store, group) : []),
    ]);
  }
}

/** A tab of the figures and tables that an analysis added to its report. */
export class SectionView implements View {
  private readonly slot = new Slot("section");
  readonly element = this.slot.element;

  constructor(
    private readonly report: Report,
    private readonly name: string,
  ) {}

  render(): void {
    const here = <T extends { section: string }>(items: T[]) =>
      items.filter((item) => sectionName(item) === this.name);
    this.slot.show(this.name, () => {
      const figures = here(this.report.figures).map((figure) => {
        const chart = new Chart();
        chart.show(figure);
        return html("section", { class: "panel" }, chart.element);
      });
      const tables = here(this.report.tables).map(({ title, caption, columns, rows }) =>
        panel(
          title,
          [],
          caption && note(caption),
          table(columns, rows, (row) => row, 50),
        ),
      );
      return [html("div", { class: "figures" }, ...figures), ...tables];
    });
  }
}

export function sectionName({ section }: { section: string }): string {
  return section || "Results";
}
