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

const spokenUnits = [
  { name: "d", seconds: 86400, from: 4 * 86400 },
  { name: "h", seconds: 3600, from: 2 * 3600 },
  { name: "min", seconds: 60, from: 60 },
  { name: "s", seconds: 1, from: 0 },
];

/** The rule of time_in_words in lib/run: as short as it can be while it is off by no more than `slack`. */
function timeText(time: number, unit: string, slack: number): string {
  const shortest = (value: number, most: number) => {
    const rounded = [2, 3, 4].map((digits) => Number(value.toPrecision(digits)));
    return number(rounded.find((one) => Math.abs(one - value) <= most) ?? value, 6);
  };
  const given = spokenUnits.find(({ name }) => name === unit);
  if (!given || time === 0)
    return unit ? `${shortest(time, slack)}\u00a0${unit}` : `time\u00a0${shortest(time, slack)}`;
  const [seconds, slackS] = [time * given.seconds, slack * given.seconds];
  const [suited, smaller] = spokenUnits.filter(({ from }) => Math.abs(seconds) >= from);
  if (!suited || !smaller) return `${shortest(seconds, slackS)}\u00a0s`;
  for (const steps of [1, 10]) {
    const rounded = Math.round((seconds / suited.seconds) * steps) / steps;
    if (Math.abs(rounded * suited.seconds - seconds) <= Math.max(slackS, smaller.seconds / 2))
      return `${rounded}\u00a0${suited.name}`;
  }
  const whole = Math.trunc(seconds / suited.seconds);
  const rest = Math.round(Math.abs(seconds - whole * suited.seconds) / smaller.seconds);
  return `${whole}\u00a0${suited.name}\u00a0${rest}\u00a0${smaller.name}`;
}

/** On an axis, a run in seconds is shown in minutes or hours once it is long enough. */
export class Clock {
  readonly unit: string;
  private readonly runUnit: string;
  private readonly divisor: number;

  constructor(unit: string, latest: number) {
    this.runUnit = unit;
    const longer = latest >= 4 * 3600 ? "h" : "min";
    this.unit = unit === "s" && latest >= 300 ? longer : unit;
    this.divisor = this.unit === unit ? 1 : longer === "h" ? 3600 : 60;
  }

  get label(): string {
    return this.unit ? `time (${this.unit})` : "time";
  }

  /** In the unit that is shown. */
  readonly at = (time: number): number => time / this.divisor;

  text(time: number | null): string {
    return time === null ? "–" : timeText(time, this.runUnit, 0);
  }

  /** An estimated time: right to a twentieth of what has passed since a treatment. */
  about(time: number | null, since: number): string {
    return time === null ? "–" : timeText(time, this.runUnit, Math.abs(time - since) / 20);
  }

  span(from: number | null, to: number | null): string {
    if (from === null) return to === null ? "throughout" : `until ${this.text(to)}`;
    if (from === to) return `at ${this.text(from)}`;
    return `from ${this.text(from)} ${to === null ? "on" : `to ${this.text(to).replace(/^time./, "")}`}`;
  }
}
