import { colours, hue, mixed } from "../figure/colours";
import { Figure } from "../figure/figure";
import { dotKey } from "../figure/legend";
import { count } from "../format";
import { groupBy, unique } from "../lists";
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
  const ranks = unique(plate.wells.map(({ suggestion }) => suggestion).filter((rank) => rank !== null));
  const fill = ({ role, suggestion }: Planned) => {
    if (role === "experiment") return mixed(hue(ranks.indexOf(suggestion ?? 0)), "#fff", 0.5);
    return role === "blank" ? plainFills.blank : plainFills.untreated;
  };
  const content = ({ role, group, treatment, suggestion }: Planned) =>
    [
      role === "experiment" ? `${suggestion}` : role,
      [group, role !== "blank" && treatment].filter((part) => part).join(", "),
    ]
      .filter((part) => part)
      .join(": ");
  const wells = plate.wells.flatMap((one): Well[] => {
    const place = placeOf(one.well);
    const sign = one.role === "experiment" ? one.suggestion : one.role === "control" && "C";
    const over = (radius: number) => (
      <text y={0.22 * radius} font-size={0.62 * radius} fill={colours.ink}>
        {sign}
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
  const legend = [...groupBy(plate.wells, content)].flatMap(([label, own]) =>
    own[0]
      ? {
          label: `${label} (${own.length <= 6 ? own.map(({ well }) => well).join(" ") : count(own.length, "well")})`,
          key: dotKey(fill(own[0])),
        }
      : [],
  );
  const save = () => download(new Blob([plate.csv], { type: "text/csv" }), "next_plate", "csv");
  return (
    <Panel name="next-plate" tools={<Button action={save}>Save as a layout</Button>}>
      <Figure
        title="Next plate"
        drawing={drawPlate(wells)}
        legend={legend}
        caption="Numbers are those of the suggestions; C is a control."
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
          <Suggestions suggestions={suggestions} step={8} />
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
