// SVG does not fit text by itself.

export const font = 'Arial, "Liberation Sans", Helvetica, sans-serif';

const ruler = document.createElement("canvas").getContext("2d");
if (ruler) ruler.font = `100px ${font}`;

export function textWidth(text: string, size = 12): number {
  return ((ruler?.measureText(text).width ?? 55 * text.length) * size) / 100;
}

export function wrapped(text: string, width: number, size: number): string[] {
  const lines: string[] = [];
  for (const word of text.split(" ").filter((one) => one)) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && textWidth(longer, size) <= width) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines;
}
