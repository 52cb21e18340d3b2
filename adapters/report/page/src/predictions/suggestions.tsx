import { type Column, Table } from "../ui/table";
import type { Suggestion } from "./model";

const columns: Column<Suggestion>[] = [
  { cell: ({ rank }) => <span class="rank">{rank}</span> },
  { cell: (one) => [<strong>{one.treatment}</strong>, <p class="note">{one.reason}</p>] },
];

export function Suggestions({ suggestions, step }: { suggestions: Suggestion[]; step: number }) {
  return (
    <Table rows={suggestions} columns={columns} id={(one) => `${one.treatment} ${one.reason}`} step={step} />
  );
}
