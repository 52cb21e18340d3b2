import { colours, hue, mixed } from "../figure/colours";
import { Figure } from "../figure/figure";
import { dotKey } from "../figure/legend";
import { count } from "../format";
import { byName, groupBy, unique } from "../lists";
import { drawPlate, placeOf, type Well } from "../plate/plate_map";
import { plainFills } from "../plate/well_colours";
import { adjust, useChoices } from "../state/choices";
import { useRun } from "../state/run";
import { Button, Panel } from "../ui/controls";
import { download } from "../ui/download";
import type { NextPlate } from "./model";
import { Suggestions } from "./suggestions";

type Planned = NextPlate["wells"][0];

function PlannedPlate({ plate }: { plate: NextPlate }) {
  const chosen = useChoices().get("well");
  const roles = ["experiment", "control", "blank"];
  const ordered = [...plate.wells].sort(
    (a, b) =>
      roles.indexOf(a.role) - roles.indexOf(b.role) ||
      byName(a.group, b.group) ||
      (a.suggestion ?? 0) - (b.suggestion ?? 0) ||
      byName(a.treatment, b.treatment),
  );
  const content = ({ role, group, treatment }: Planned) =>
    [role !== "experiment" && role, group, role !== "blank" && treatment].filter((part) => part).join(", ");
  const controls = unique(ordered.filter(({ role }) => role === "control").map(content));
  const sign = (one: Planned) =>
    ({ experiment: `${one.suggestion}`, control: `c${controls.indexOf(content(one)) + 1}`, blank: "" })[
      one.role
    ];
  const experiments = unique(ordered.map(content));
  const fill = (one: Planned) =>
    ({
      experiment: mixed(hue(experiments.indexOf(content(one))), "#fff", 0.5),
      control: plainFills.untreated,
      blank: plainFills.blank,
    })[one.role];
  const wells = plate.wells.flatMap((one): Well[] => {
    const place = placeOf(one.well);

    const over = (radius: number) => (
      <text y={0.22 * radius} font-size={0.62 * radius} fill={colours.ink}>
        {sign(one)}
      </text>
    );
    const open = () => adjust({ well: one.well });
    return place
      ? [
          {
            ...place,
            label: `${one.well}, ${content(one)}`,
            fills: [fill(one)],
            over,
            open,
            selected: one.well === chosen,
          },
        ]
      : [];
  });
  const legend = [...groupBy(ordered, content)].flatMap(([text, own]) =>
    own.slice(0, 1).map((first) => ({
      label: `${sign(first) && `${sign(first)}: `}${text} (${
        own.length <= 12
          ? own
              .map(({ well }) => well)
              .sort(byName)
              .join(" ")
          : count(own.length, "well")
      })`,
      key: dotKey(fill(first)),
    })),
  );
  const save = () => download(new Blob([plate.csv], { type: "text/csv" }), "next_plate", "csv");
  return (
    <Panel name="next-plate" tools={<Button action={save}>Save as a layout</Button>}>
      <Figure
        title="Next plate"
        drawing={drawPlate(wells)}
        legend={legend}
        caption="Numbers are those of the suggestions; c1, c2 and so on are controls."
      />
      <p role="status">{wells.find(({ selected }) => selected)?.label}</p>
    </Panel>
  );
}

export function NextView() {
  const { group, report } = useRun();
  const lists = [
    { title: "What to try next", suggestions: group.suggestions.filter((one) => !one.to_obtain) },
    { title: "Inhibitors worth obtaining", suggestions: group.suggestions.filter((one) => one.to_obtain) },
  ].map(
    ({ title, suggestions }) =>
      suggestions.length > 0 && (
        <Panel name="suggestions" title={title}>
          <Suggestions suggestions={suggestions} step={10} />
        </Panel>
      ),
  );
  if (!report.next_plate) return <div class="stack narrow">{lists}</div>;
  return (
    <div class="beside">
      <PlannedPlate plate={report.next_plate} />
      <aside>{lists}</aside>
    </div>
  );
}
