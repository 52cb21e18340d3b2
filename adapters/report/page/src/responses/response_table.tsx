import { number, percent } from "../format";
import { choose } from "../state/choices";
import { useRun } from "../state/run";
import { Button } from "../ui/controls";
import { type Column, Table } from "../ui/table";
import type { Response, Responses } from "./model";
import { comparisonName, effectLabel, halfDoseText, isCalled, responseKey, withInterval } from "./words";

export function ResponseTable({ responses, rows }: { responses: Responses; rows: Response[] }) {
  const run = useRun();
  const { clock } = run;
  const when = (row: Response, time: number | null) =>
    clock.about(time, responses.treatments[row.treatment]?.start ?? 0).replace(/^time./, "");
  const treatment = (row: Response) => {
    const comparison = responses.treatments[row.treatment];
    return comparison ? comparisonName(run, comparison) : "";
  };
  // When and how something responded means nothing if it did not.
  const ifCalled = (
    title: string,
    order: (row: Response) => number | string | null,
    cell: (row: Response) => string,
  ): Column<Response>[] =>
    rows.some((row) => isCalled(row) && order(row) !== null)
      ? [
          {
            title,
            numeric: title !== "course",
            order: (row) => (isCalled(row) ? order(row) : null),
            cell: (row) => (isCalled(row) ? cell(row) : "–"),
          },
        ]
      : [];
  const columns: Column<Response>[] = [
    {
      title: "species",
      order: (row) => row.species,
      cell: (row) => (
        <Button link action={() => choose({ response: responseKey(row) })}>
          {row.species}
        </Button>
      ),
    },
    ...(responses.treatments.length > 1 ? [{ title: "treatment", order: treatment, cell: treatment }] : []),
    {
      title: effectLabel(responses),
      numeric: true,
      order: (row) => row.effect,
      cell: ({ effect, low, high }) => withInterval(effect, low, high),
    },
    {
      title: "q",
      numeric: true,
      order: (row) => row.q,
      cell: ({ q }) => (q < 0.001 ? "< 0.001" : number(q, 2)),
    },
    ...ifCalled(
      "onset",
      (row) => row.onset,
      (row) => when(row, row.onset),
    ),
    ...ifCalled(
      "peak",
      (row) => row.peak_time,
      (row) => when(row, row.peak_time),
    ),
    ...ifCalled(
      "course",
      (row) => row.course,
      (row) => row.course,
    ),
    ...ifCalled(
      "EC50 or IC50",
      (row) => row.ec50,
      (row) => halfDoseText(run, responses, row) || "–",
    ),
    ...ifCalled(
      "removed",
      (row) => row.removed,
      ({ removed }) => (removed === null ? "–" : percent(removed)),
    ),
  ];
  return (
    <>
      <Table rows={rows} columns={columns} id={responseKey} sorting="sort" step={20} />
      <p class="note">
        The change is at the peak, with its 90% interval. q is the false discovery rate among the responses at
        least as sure. Onset is when half of the peak is reached.
        {columns.at(-1)?.title === "removed" &&
          " Removed is the fraction of the response that the inhibitor takes away."}
      </p>
    </>
  );
}
