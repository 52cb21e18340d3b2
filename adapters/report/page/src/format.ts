// Numbers, times and names in words.

const grouped = new Intl.NumberFormat("en");

export function count(value: number, one: string, many = `${one}s`): string {
  return `${grouped.format(value)} ${value === 1 ? one : many}`;
}

export function number(value: number | null | undefined, digits = 3): string {
  if (value === null || value === undefined) return "–";
  const size = Math.abs(value);
  if (Number.isInteger(value) && size < 1e7) return grouped.format(value + 0);
  const rounded = Number(value.toPrecision(digits));
  if (size < 1e-3 || size >= 1e7) return rounded.toExponential();
  return size >= 1000 ? grouped.format(rounded) : String(rounded);
}

export function percent(share: number): string {
  return `${Math.round(100 * share)}%`;
}

export function age(seconds: number): string {
  if (seconds < 90) return `${Math.round(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export function words(key: string): string {
  return key.replaceAll("_", " ");
}

export function shortened(text: string, most: number): string {
  const letters = [...text];
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : text;
}

/** "A, B and C", or "A, B and 7 others". */
export function listed(names: string[], most = 6): string {
  const parts =
    names.length > most + 1 ? [...names.slice(0, most), count(names.length - most, "other")] : names;
  return parts.length > 1 ? `${parts.slice(0, -1).join(", ")} and ${parts.at(-1)}` : (parts[0] ?? "");
}

export function isInhibitor(input: string): boolean {
  return input.startsWith("inhibit:");
}

/** "EGF" for "stim:EGF", and "MEK inhibitor" for "inhibit:MEK". Other names stay as they are. */
export function plainName(name: string): string {
  return isInhibitor(name) ? `${name.slice("inhibit:".length)} inhibitor` : name.replace(/^stim:/, "");
}

export function matches(name: string, search: string): boolean {
  return name.toLowerCase().includes(search.trim().toLowerCase());
}

/** A run in seconds is shown in minutes or hours once it is long enough. */
export class Clock {
  readonly unit: string;
  private readonly divisor: number;

  constructor(unit: string, latest: number) {
    const longer = latest >= 4 * 3600 ? "h" : "min";
    this.unit = unit === "s" && latest >= 300 ? longer : unit;
    this.divisor = this.unit === unit ? 1 : longer === "h" ? 3600 : 60;
  }

  get label(): string {
    return this.unit ? `time (${this.unit})` : "time";
  }

  /** In the unit that is shown. */
  readonly at = (time: number): number => time / this.divisor;

  text(time: number | null, digits = 4): string {
    if (time === null) return "–";
    const value = number(this.at(time), this.at(time) < 100 ? Math.min(digits, 3) : digits);
    return this.unit ? `${value}\u00a0${this.unit}` : `time\u00a0${value}`;
  }

  span(from: number | null, to: number | null): string {
    if (from === null) return to === null ? "throughout" : `until ${this.text(to)}`;
    if (from === to) return `at ${this.text(from)}`;
    return `from ${this.text(from)} ${to === null ? "on" : `to ${this.text(to).replace(/^time./, "")}`}`;
  }
}
