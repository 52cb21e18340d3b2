import type { ComponentChild } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { byName } from "../lists";
import { adjust, useChoices } from "../state/choices";
import { useMore } from "./more";

const mostPrinted = 1000;

export interface Column<T> {
  /** A table whose columns have none has no header. */
  title?: string;
  cell: (row: T) => ComponentChild;
  /** What the column sorts by, if it does. Null comes last. */
  order?: (row: T) => number | string | null;
  numeric?: boolean;
}

interface Props<T> {
  rows: T[];
  columns: Column<T>[];
  /** Tells a row from the others, also in later results. By default its position. */
  id?: (row: T) => string;
  step?: number;
  /** The choice that holds its order: a column's title, after a minus if it falls. */
  sorting?: string;
}

function sorted<T>(rows: T[], order: Column<T>["order"], direction: number): T[] {
  if (!order) return rows;
  const compare = (a: ReturnType<typeof order>, b: ReturnType<typeof order>) => {
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    return direction * (typeof a === "string" ? byName(a, `${b}`) : a - Number(b));
  };
  return [...rows].sort((a, b) => compare(order(a), order(b)));
}

/** It grows on request. The row with the keyboard's focus keeps it when new results move that row. */
export function Table<T>({ rows, columns, id, step = 25, sorting }: Props<T>) {
  const choice = useChoices().get(sorting ?? "") ?? "";
  const [by, falls] = [choice.replace(/^-/, ""), choice.startsWith("-")];
  const order = columns.find(({ title }) => title === by)?.order;
  const ordered = useMemo(() => sorted(rows, order, falls ? -1 : 1), [rows, choice]);
  const [shown, more] = useMore(rows.length, step, mostPrinted);
  const [held, setHeld] = useState<string>();
  const visible = ordered.filter((row, index) => index < shown || (held !== undefined && id?.(row) === held));

  const body = useRef<HTMLTableSectionElement>(null);
  const focused = document.activeElement;
  useLayoutEffect(() => {
    if (focused instanceof HTMLElement && body.current?.contains(focused))
      focused.focus({ preventScroll: true });
  });

  const heading = ({ title, order, numeric }: Column<T>) => (
    <th
      class={numeric ? "numeric" : ""}
      aria-sort={title !== by ? undefined : falls ? "descending" : "ascending"}
    >
      {order && sorting ? (
        <button
          type="button"
          class="link"
          onClick={() => adjust({ [sorting]: `${title === by && !falls ? "-" : ""}${title}` })}
        >
          {title}
        </button>
      ) : (
        title
      )}
    </th>
  );
  return (
    <div class="table">
      <table>
        {columns.some(({ title }) => title) && (
          <thead>
            <tr>{columns.map(heading)}</tr>
          </thead>
        )}
        <tbody ref={body}>
          {visible.map((row, index) => (
            <tr key={id?.(row) ?? index} onFocusIn={() => setHeld(id?.(row))}>
              {columns.map(({ cell, numeric }) => (
                <td class={numeric ? "numeric" : ""}>{cell(row)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </div>
  );
}

/** Names and values. A row without a value is left out. */
export function Facts({ rows }: { rows: [string, ComponentChild][] }) {
  return (
    <dl>
      {rows.map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

export function Sentences({ texts, step = 5 }: { texts: ComponentChild[]; step?: number }) {
  return <Table rows={texts} columns={[{ cell: (text) => text }]} step={step} />;
}
