import { number } from "../format";
import type { FlaggedSample } from "../model";
import { choose } from "../state/choices";
import { type Run, useRun } from "../state/run";
import type { Treatment } from "../state/treatments";
import { Button } from "../ui/controls";
import { type Column, Table } from "../ui/table";

export const flagKinds = ["excluded", "saturated", "missing"] as const;

export function openSample(run: Run, sample: number): void {
  const group = run.results.groups.findIndex((one) => one.group === run.samples[sample]?.group);
  choose({ sample: `${sample}`, ...(group >= 0 && run.results.groups.length > 1 && { group: `${group}` }) });
}

export function SampleTable({
  treatments,
  flags,
  samples,
}: {
  treatments: Map<number, Treatment>;
  flags: Map<number, FlaggedSample>;
  samples: number[];
}) {
  const run = useRun();
  const treatmentOf = (sample: number) => treatments.get(sample)?.label ?? run.samples[sample]?.role;
  const columns: Column<number>[] = [
    {
      title: "sample",
      cell: (sample) => (
        <Button link action={() => openSample(run, sample)}>
          {run.sampleName(sample)}
        </Button>
      ),
    },
    ...(samples.some((sample) => treatmentOf(sample) !== run.sampleName(sample))
      ? [{ title: "treatment", cell: treatmentOf }]
      : []),
    ...(run.results.groups.length > 1
      ? [{ title: "group", cell: (sample: number) => run.samples[sample]?.group }]
      : []),
    ...flagKinds
      .filter((kind) => [...flags.values()].some((one) => one[kind] > 0))
      .map((kind) => ({
        title: kind,
        numeric: true,
        cell: (sample: number) => number(flags.get(sample)?.[kind] ?? 0),
      })),
  ];
  return <Table rows={samples} columns={columns} id={String} />;
}
