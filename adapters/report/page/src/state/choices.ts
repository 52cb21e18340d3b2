// What the user has chosen stands after the # of the address, so that Reload, Back and a link all keep it.
import { useEffect, useReducer } from "preact/hooks";

export type Change = Record<string, string | null>;

/** These say which results are shown. All other choices belong to one tab. */
const lasting = ["run", "group"];
/** Browsers refuse a page that rewrites its address as fast as a slider moves. */
const writeAfterMs = 150;

let choices = new URLSearchParams(location.hash.slice(1));
let pending = 0;
const listeners = new Set<() => void>();

function announce(next: URLSearchParams): void {
  choices = next;
  for (const listener of listeners) listener();
}

function changed(base: Iterable<[string, string]>, change: Change): URLSearchParams {
  const next = new URLSearchParams([...base]);
  for (const [name, value] of Object.entries(change)) {
    if (value === null) next.delete(name);
    else next.set(name, value);
  }
  return next;
}

function write(): void {
  clearTimeout(pending);
  history.replaceState(null, "", `#${choices}`);
}

addEventListener("popstate", () => {
  clearTimeout(pending);
  announce(new URLSearchParams(location.hash.slice(1)));
});

/** A small change, which Back does not undo by itself. */
export function adjust(change: Change): void {
  announce(changed(choices, change));
  clearTimeout(pending);
  pending = setTimeout(write, writeAfterMs);
}

/** A change that Back undoes. */
export function choose(change: Change, base: Iterable<[string, string]> = choices): void {
  const next = changed(base, change);
  write();
  history.pushState(null, "", `#${next}`);
  announce(next);
}

function only(names: string[]): [string, string][] {
  return [...choices].filter(([name]) => names.includes(name));
}

export function openTab(tab: string, change: Change = {}): void {
  choose({ tab, ...change }, only(lasting));
  scrollTo(0, 0);
}

/** Shows another run or group in the same tab. */
export function openResults(change: Change): void {
  choose(change, only(["run", "tab"]));
}

/** Another run has taken the place of the one that the choices were made for. */
export function forgetChoices(): void {
  announce(new URLSearchParams(only(["run", "tab"])));
  write();
}

/** The component is drawn again whenever a choice changes. */
export function useChoices(): URLSearchParams {
  const [, redraw] = useReducer((drawn: number, _: undefined) => drawn + 1, 0);
  useEffect(() => {
    const listener = () => redraw(undefined);
    listeners.add(listener);
    // A choice may have been made since the component was drawn.
    if (choices !== seen) listener();
    return () => void listeners.delete(listener);
  }, []);
  const seen = choices;
  return choices;
}

/** A choice among `size` things, by position. */
export function chosenIndex(value: string | null, size: number, otherwise = 0): number {
  const index = Number(value ?? Number.NaN);
  return Number.isInteger(index) && index >= 0 && index < size ? index : otherwise;
}
