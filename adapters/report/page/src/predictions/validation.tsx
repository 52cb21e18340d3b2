import { colours } from "../figure/colours";
import { percent } from "../format";
import { extent } from "../lists";
import { Bar } from "../ui/controls";
import { type Column, Table } from "../ui/table";
import type { Score, Validation } from "./model";

const errorMeaning =
  "Errors are in units of each species' spread, and smaller is better. The look-up uses no network: it copies the most similar measured treatments.";

/** The errors of the model and of the look-up, for each of some conditions or species. */
export function ScoreTable<T extends Score>({
  what,
  rows,
  name,
}: {
  what: string;
  rows: T[];
  name: (row: T) => string;
}) {
  const [, worst] = extent(rows.flatMap(({ error, look_up_error }) => [error, look_up_error]));
  const bar = (error: number, colour: string) => (
    <Bar share={error / worst} colour={colour} label={error.toFixed(2)} />
  );
  const columns: Column<T>[] = [
    { title: what, cell: name, order: name },
    {
      title: "model's error",
      cell: ({ error }) => bar(error, colours.activates),
      order: ({ error }) => error,
    },
    {
      title: "look-up's error",
      cell: (row) => bar(row.look_up_error, colours.control),
      order: (row) => row.look_up_error,
    },
    {
      title: "within 90% interval",
      numeric: true,
      cell: ({ covered }) => percent(covered),
      order: ({ covered }) => covered,
    },
  ];
  return <Table rows={rows} columns={columns} id={name} step={8} sorting={what} />;
}

export function ValidationTables({ validation }: { validation: Validation }) {
  return (
    <>
      <div class="halves">
        <ScoreTable
          what="condition left out"
          rows={validation.conditions}
          name={({ condition }) => condition}
        />
        <ScoreTable what="species" rows={validation.species} name={({ species }) => species} />
      </div>
      <p class="note">{errorMeaning}</p>
    </>
  );
}
