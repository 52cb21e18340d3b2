import { type Column, Table } from "../ui/table";
import type { Suggestion } from "./model";

function nameOf({ treatment, action, target }: Suggestion): string {
  return treatment ?? `${action} ${target}`;
}

const columns: Column<Suggestion>[] = [
  { cell: ({ rank }) => <span class="rank">{rank}</span> },
  { cell: (one) => [<strong>{nameOf(one)}</strong>, <p class="note">{one.reason}</p>] },
];

export function Suggestions({ suggestions, step }: { suggestions: Suggestion[]; step: number }) {
  return (
    <Table rows={suggestions} columns={columns} id={(one) => `${nameOf(one)} ${one.reason}`} step={step} />
  );
}
