import { scaleLinear } from "d3-scale";

export const colours = {
  activates: "#1673b8",
  inhibits: "#d1541c",
  ink: "#1c2b36",
  soft: "#566572",
  control: "#6b7780",
  faint: "#c3ccd3",
  grid: "#edf0f3",
  flag: "#c8232c",
  marked: "#f0b400",
};

/** Okabe and Ito's colours, which people with any common colour blindness tell apart, and six more. */
const palette = [
  ...["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"],
  ...["#6a51a3", "#7f7f2a", "#882255", "#44aa99", "#8c510a", "#332288"],
];
export const hues = palette.length;

export function hue(index: number): string {
  return palette[index % hues] ?? colours.ink;
}

export function mixed(from: string, to: string, share: number): string {
  return scaleLinear([from, to])(share);
}

/** Paler for a lower rank among `ranks` doses. */
export function shade(colour: string, rank: number, ranks: number): string {
  if (ranks <= 1) return colour;
  const ends = [mixed(colour, "#fff", ranks > 2 ? 0.72 : 0.55), colour, mixed(colour, "#000", 0.4)];
  return scaleLinear([0, ranks > 3 ? 0.7 : 1, ranks > 3 ? 1 : 2], ends)(rank / (ranks - 1));
}

/** From -1, a fall, to 1, a rise. */
export const diverging = scaleLinear(
  [-1, -0.5, 0, 0.5, 1],
  ["#1b5699", "#7fb5d9", "#f7f7f7", "#f09c7b", "#a81529"],
).clamp(true);
