// A figure as a file: the drawing with its title, legend and caption, in attributes alone.
import { type ComponentChildren, render } from "preact";
import { download, pngFile, svgFile } from "../ui/download";
import { colours } from "./colours";
import { keyWidth, type LegendEntry } from "./legend";
import { font, textWidth, wrapped } from "./text";

export interface Drawing {
  width: number;
  height: number;
  content: ComponentChildren;
}

export interface Labels {
  title: string;
  legend?: LegendEntry[];
  caption?: string;
}

export const lettering = { "font-family": font, "font-size": 12, fill: colours.ink };
const margin = 14;
const lineHeight = 17;

function legendLines(entries: LegendEntry[], width: number): Drawing {
  let [x, y] = [0, 0];
  const content = entries.map(({ label, key }) => {
    const indent = key ? keyWidth + 5 : 0;
    const length = indent + 1.06 * textWidth(label, 11);
    if (x > 0 && (!key || x + length > width)) [x, y] = [0, y + lineHeight];
    x += length + 10;
    return (
      <g transform={`translate(${x - length - 10} ${y})`}>
        {key}
        <text x={indent} y={10} font-size={11} font-weight={key ? 400 : 700}>
          {label}
        </text>
      </g>
    );
  });
  return { width, height: entries.length > 0 ? y + lineHeight + 4 : 0, content };
}

function Paper({ title, legend = [], caption = "", drawing }: Labels & { drawing: Drawing }) {
  const longest = Math.max(0, ...legend.map(({ label }) => keyWidth + 12 + textWidth(label, 11)));
  const inner = Math.ceil(Math.max(drawing.width, 1.1 * textWidth(title, 14), longest, 420));
  const keys = legendLines(legend, inner);
  const lines = wrapped(caption, inner, 11);
  const legendTop = 26 + drawing.height + 8;
  const captionTop = legendTop + keys.height;
  const [width, height] = [inner + 2 * margin, Math.ceil(captionTop + 15 * lines.length + 2 * margin)];
  return (
    <svg width={width} height={height} viewBox={`0 0 ${width} ${height}`} {...lettering}>
      <title>{title}</title>
      <rect width={width} height={height} fill="#fff" />
      <g transform={`translate(${margin} ${margin})`}>
        <text y={13} font-size={14} font-weight={700}>
          {title}
        </text>
        <g transform="translate(0 26)">{drawing.content}</g>
        <g transform={`translate(0 ${legendTop})`}>{keys.content}</g>
        {lines.map((line, index) => (
          <text y={captionTop + 11 + 15 * index} font-size={11} fill={colours.soft}>
            {line}
          </text>
        ))}
      </g>
    </svg>
  );
}

export function SaveButtons({ draw, ...labels }: Labels & { draw: () => Drawing }) {
  async function save(ending: "svg" | "png"): Promise<void> {
    const sheet = document.createElement("div");
    render(<Paper {...labels} drawing={draw()} />, sheet);
    const drawing = sheet.firstElementChild;
    const file = drawing && (ending === "svg" ? svgFile(drawing) : await pngFile(drawing));
    if (file) download(file, labels.title, ending);
  }
  return (
    <span class="save">
      {(["svg", "png"] as const).map((ending) => (
        <button type="button" title={`Save as ${ending.toUpperCase()}`} onClick={() => save(ending)}>
          {ending.toUpperCase()}
        </button>
      ))}
    </span>
  );
}
