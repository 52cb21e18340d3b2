// The page asks for what is new when it is ready for more, so a slow or hidden page holds nothing up.
import { createContext } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { LiveState, Moment, Report, RunEntry } from "../model";
import { forgetChoices } from "./choices";

const leastPauseMs = 400;

/** How the monitor and its engine stand. */
export interface Connection {
  state: LiveState | null;
  monitorLost: boolean;
  runs: RunEntry[];
}

/** Null in a report. */
export const ConnectionContext = createContext<Connection | null>(null);

/** All that is known of one run. In a report it has no name, key or moments. */
export interface Source {
  report: Report;
  live: { run: string; key: string; moments: Moment[] } | null;
}

export async function get<T>(path: string): Promise<T> {
  const response = await fetch(path, { signal: AbortSignal.timeout(15000) });
  if (!response.ok) throw new Error(`${path}: ${response.status}`);
  return (await response.json()) as T;
}

function updated(before: Source, update: NonNullable<LiveState["update"]>, key: string): Source {
  const { run, description, results, setup, prior } = update;
  const kept = new Set(update.kept_moments);
  const earlier = before.live?.moments.filter(({ version }) => kept.has(version)) ?? [];
  return {
    report: { title: description?.name ?? "", description, results, setup, prior },
    live: { run, key, moments: [...earlier, ...update.new_moments] },
  };
}

const nothingYet: Source = {
  report: { title: "", description: null, results: null },
  live: { run: "", key: "", moments: [] },
};

/** Follows the run with this key, or without one the run in front. */
export function useLive(key: string): [Source, Connection] {
  const [source, setSource] = useState(nothingYet);
  const [connection, setConnection] = useState<Connection>({ state: null, monitorLost: false, runs: [] });
  useEffect(() => {
    let following = true;
    async function follow(): Promise<void> {
      let [shown, seen] = [nothingYet, 0];
      setSource(shown);
      while (following) {
        const asked = [get<LiveState>(`state?run=${key}&seen=${seen}`), get<RunEntry[]>("runs")] as const;
        const [state, runs] = await Promise.all(asked).catch(() => []);
        if (!following) return;
        const start = performance.now();
        setConnection((last) =>
          state && runs ? { state, runs, monitorLost: false } : { ...last, monitorLost: true },
        );
        seen = state?.version ?? seen;
        // A restarted monitor has no run at first, and the page keeps the one that it shows.
        if (state?.update?.run) {
          if (shown.live?.run && shown.live.run !== state.update.run) forgetChoices();
          shown = updated(shown, state.update, key);
          setSource(shown);
        }
        await pause(0);
        // Drawing may take a fifth of the time at most.
        await pause(Math.max(leastPauseMs, 4 * (performance.now() - start)));
      }
    }
    void follow();
    return () => {
      following = false;
    };
  }, [key]);
  return [source, connection];
}

function pause(ms: number): Promise<void> {
  return new Promise((wake) => setTimeout(wake, ms));
}
