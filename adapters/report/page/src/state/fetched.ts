// A report holds its curves and wells; the monitor's page fetches those that it shows.
import { useEffect, useRef, useState } from "preact/hooks";
import { groupBy } from "../lists";
import type { Curve, Group, WellReadings } from "../model";
import { isDrawingForPrint } from "../ui/printing";
import { get } from "./live";
import { type Run, useRun } from "./run";

function getAtOnce<T>(
  path: string,
  subject: string | null,
): { subject: string | null; value: T } | undefined {
  const request = new XMLHttpRequest();
  request.open("GET", path, false);
  try {
    request.send();
    return { subject, value: JSON.parse(request.responseText) };
  } catch {
    // The monitor is away, as the page's header says.
    return undefined;
  }
}

/** Fetches again for new results, one request at a time. What it has of the subject stays until then. */
export function useFetched<T>(run: Run, path: string | null, subject = path): T | undefined {
  const [got, setGot] = useState(() =>
    path !== null && isDrawingForPrint() ? getAtOnce<T>(path, subject) : undefined,
  );
  const asking = useRef({ busy: false, next: null as [string, string | null] | null }).current;
  useEffect(() => {
    async function ask(): Promise<void> {
      asking.busy = true;
      while (asking.next !== null) {
        const [path, subject] = asking.next;
        asking.next = null;
        await get<T>(path).then(
          (value) => setGot({ subject, value }),
          () => {},
        );
      }
      asking.busy = false;
    }
    asking.next = path === null ? null : [path, subject];
    if (!asking.busy) void ask();
  }, [run.report, path]);
  return got?.subject === subject ? got.value : undefined;
}

const indexed = new WeakMap<Group, Map<string, Curve[]>>();
const none: never[] = [];

export function useCurves(species: string): Curve[] {
  const run = useRun();
  const { group, live } = run;
  const query = live && `run=${live.key}&group=${run.groupIndex}&species=${group.species.indexOf(species)}`;
  const fetched = useFetched<Curve[]>(run, query && `curves?${query}`);
  if (live) return fetched ?? none;
  const index = indexed.get(group) ?? groupBy(group.curves, (curve) => curve.species);
  indexed.set(group, index);
  return index.get(species) ?? none;
}

export function useWells(wanted = true): WellReadings[] {
  const run = useRun();
  const fetched = useFetched<WellReadings[]>(run, run.live && wanted ? `wells?run=${run.live.key}` : null);
  return fetched ?? run.report.wells ?? none;
}
