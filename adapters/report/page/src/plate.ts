import { swatch } from "./chart";
import { type Child, drawing, html, note, panel, Slot, svg, table } from "./dom";
import { number, paletteColour } from "./format";
import type { FlaggedSample, Sample } from "./model";
import { saveButtons } from "./save";
import type { Store, View } from "./store";

const formats = [
  [8, 12],
  [16, 24],
  [32, 48],
] as const;
const flagColour = "#c8232c";
const roleColours = { blank: "#ffffff", vehicle: "#aab5bf", unused: "#f1f3f5" };
const flagKinds = ["excluded", "saturated", "missing"] as const;
const flagSigns = { excluded: "×", saturated: "▲", missing: "?" };

interface Well {
  sample: Sample;
  row: number;
  column: number;
  flags: FlaggedSample | undefined;
}

function rowName(row: number): string {
  return (row >= 26 ? "A" : "") + String.fromCharCode(65 + (row % 26));
}

function asWell(sample: Sample, flags: FlaggedSample | undefined): Well[] {
  const [, letters, digits] =
    /^([A-Z]|A[A-F])0?([1-9]|[1-3]\d|4[0-8])$/.exec(sample.name.toUpperCase()) ?? [];
  if (!letters) return [];
  const row = 26 * (letters.length - 1) + letters.charCodeAt(letters.length - 1) - 65;
  return [{ sample, row, column: Number(digits) - 1, flags }];
}

export class PlateView implements View {
  private readonly slot = new Slot("columns");
  readonly element = this.slot.element;

  constructor(private readonly store: Store) {}

  render(): void {
    const { description, results } = this.store.report;
    const samples = description?.samples ?? [];
    const flagged = results?.flagged_samples ?? [];
    this.slot.show([samples, flagged], () => {
      const flags = new Map(flagged.map((one) => [one.sample, one]));
      const wells = samples.flatMap((sample, i) => asWell(sample, flags.get(i)));
      const isPlate = description?.instrument === "plate_reader" || wells.length === samples.length;
      const plates = isPlate ? [...new Set(wells.map(({ sample }) => sample.plate))] : [];
      const maps = plates.map((plate) =>
        this.map(
          plate,
          wells.filter(({ sample }) => sample.plate === plate),
        ),
      );
      return [
        html("div", {}, ...(maps.length > 0 ? maps : [sampleTable(samples)])),
        flagTable(samples, flagged),
      ];
    });
  }

  private map(plate: string, wells: Well[]): HTMLElement {
    const measured = wells.filter(({ sample }) => sample.role === "measured");
    const conditions = [...new Set(measured.map(({ sample }) => sample.condition))];
    const colour = ({ role, condition }: Sample) =>
      role === "measured" ? `${paletteColour(conditions.indexOf(condition))}66` : roleColours[role];
    const holds = ([rows, columns]: readonly [number, number]) =>
      wells.every(({ row, column }) => row < rows && column < columns);
    const [rows, columns] = formats.find(holds) ?? [32, 48];
    const pitch = 720 / columns;
    const centre = (index: number) => (index + 0.5) * pitch;
    const text = { "text-anchor": "middle", "font-size": Math.min(13, pitch * 0.55) };
    const content: Child[] = [];
    for (let row = 0; row < rows; row++) {
      content.push(svg("text", { x: -12, y: centre(row) + 4, ...text }, rowName(row)));
      for (let column = 0; column < columns; column++) {
        if (row === 0) content.push(svg("text", { x: centre(column), y: -6, ...text }, `${column + 1}`));
        content.push(
          svg("circle", { cx: centre(column), cy: centre(row), r: pitch * 0.08, fill: "#dfe4e8" }),
        );
      }
    }
    for (const well of wells) {
      const shape = this.well(well, pitch, colour(well.sample));
      shape.setAttribute("transform", `translate(${centre(well.column)} ${centre(well.row)})`);
      content.push(shape);
    }
    const map = drawing(columns * pitch + 36, rows * pitch + 32, content, -28, -24);
    const roles = new Set(wells.map(({ sample }) => sample.role));
    const legend = html(
      "div",
      { class: "legend" },
      ...conditions.slice(0, 24).map((name, i) => swatch(`${paletteColour(i)}66`, name || "measured")),
      ...Object.entries(roleColours).map(([role, fill]) => roles.has(role as "blank") && swatch(fill, role)),
      ...flagKinds.map((kind) =>
        html("span", {}, html("b", { style: `color:${flagColour}` }, flagSigns[kind]), kind),
      ),
    );
    const save = saveButtons(
      () => `plate ${plate}`.trim(),
      () => map,
    );
    return panel(`Plate ${plate}`, [save], map, legend, note("Click a well for its curves."));
  }

  private well({ sample, flags }: Well, pitch: number, fill: string): SVGElement {
    const kinds = flagKinds.filter((kind) => flags?.[kind]);
    const facts = [
      sample.name,
      sample.role,
      sample.condition,
      ...kinds.map((kind) => `${flags?.[kind]} ${kind}`),
    ];
    const outline = kinds[0]
      ? { stroke: flagColour, "stroke-width": pitch / 18 }
      : { stroke: "#aab5bf", "stroke-width": 1 };
    const sign = { y: pitch * 0.14, "text-anchor": "middle", "font-size": pitch * 0.4, fill: flagColour };
    return svg(
      "g",
      { class: kinds[0] ? "well flagged" : "well", onclick: () => this.showCurves(sample) },
      svg("title", {}, facts.filter((fact) => fact).join(", ")),
      svg("circle", {
        r: pitch * 0.41,
        fill: fill.slice(0, 7),
        "fill-opacity": fill.length > 7 ? 0.4 : 1,
        ...outline,
      }),
      kinds[0] && svg("text", { ...sign, "font-weight": 700 }, flagSigns[kinds[0]]),
    );
  }

  private showCurves(sample: Sample): void {
    const groups = this.store.report.results?.groups ?? [];
    const group = groups.findIndex((one) => one.group === sample.group);
    const samples = this.store.report.description?.samples ?? [];
    const series = seriesOf(sample, samples, groups[group]?.series ?? []);
    if (series !== undefined) this.store.choose({ tab: "Curves", group, series });
  }
}

function seriesOf(sample: Sample, samples: Sample[], all: string[]): string | undefined {
  const namesOf = ({ series, plate, name }: Sample) =>
    [series, `${plate}:${name}`, name].filter((one) => one);
  const own = [...namesOf(sample), sample.condition].find((name) => all.includes(name));
  if (own !== undefined || !sample.culture) return own;
  // Technical replicates share a series: "A1+A2+A3", or "A1+5 more".
  const listing = (names: string[]) => all.find((one) => one.split("+").some((name) => names.includes(name)));
  const replicates = samples.filter(
    ({ group, culture, condition }) =>
      group === sample.group && culture === sample.culture && condition === sample.condition,
  );
  return listing(namesOf(sample)) ?? listing(replicates.flatMap(namesOf));
}

function sampleName(sample: Sample | undefined): string {
  return `${sample?.plate ?? ""} ${sample?.name ?? ""}`.trim();
}

function sampleTable(samples: Sample[]): HTMLElement {
  const cells = (sample: Sample) => [
    sampleName(sample),
    sample.series,
    sample.condition,
    sample.group,
    sample.role,
  ];
  return panel("Samples", [], table(["sample", "series", "condition", "group", "role"], samples, cells));
}

function flagTable(samples: Sample[], flagged: FlaggedSample[]): HTMLElement {
  const cells = (one: FlaggedSample) => [
    sampleName(samples[one.sample]),
    ...flagKinds.map((kind) => number(one[kind])),
  ];
  const content =
    flagged.length > 0 ? table(["sample", ...flagKinds], flagged, cells) : note("No reading is flagged.");
  return panel("Flagged readings", [], content);
}
