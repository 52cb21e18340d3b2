import { useMemo, useState } from "preact/hooks";
import { number } from "../format";
import { Button } from "../ui/controls";
import { drawPlot, type PlotDrawing } from "./draw_plot";
import { Frame, type FrameProps, Picture, useWidth } from "./figure";
import type { Plot, Range } from "./plot";

const leastDrag = 8;
const reach = 24;

/** Names the point nearest to the pointer. */
function nearest(plot: Plot, { x, y }: PlotDrawing, left: number, top: number): string {
  let [best, text] = [reach, ""];
  for (const { name, points } of plot.lines) {
    for (const point of points) {
      const distance = Math.hypot(x.to(point.x) - left, y.to(point.y) - top);
      if (distance < best)
        [best, text] = [distance, `${name && `${name}: `}${number(point.y, 4)} at ${number(point.x, 4)}`];
    }
  }
  return text;
}

/** Dragging zooms to a stretch of x, and a double click goes back. The y axis follows from what is in view. */
export function Chart({ plot, height = 200, ...frame }: FrameProps & { plot: Plot; height?: number }) {
  const [width, box] = useWidth();
  const [zoom, setZoom] = useState<{ window: Range; of: string }>();
  const [drag, setDrag] = useState<Range>();
  const [tip, setTip] = useState("");
  const subject = `${frame.title} ${plot.xLabel}`;
  const window = zoom?.of === subject ? zoom.window : undefined;
  const drawing = useMemo(() => drawPlot(plot, width, height, window), [plot, width, height, window]);

  function place(event: MouseEvent): Range {
    const { left = 0, top = 0 } = box.current?.getBoundingClientRect() ?? {};
    return [event.clientX - left, event.clientY - top];
  }
  function move(event: MouseEvent): void {
    const [left, top] = place(event);
    setTip(nearest(plot, drawing, left, top));
    if (drag) setDrag([drag[0], left]);
  }
  function release(): void {
    if (drag && Math.abs(drag[1] - drag[0]) >= leastDrag)
      setZoom({
        window: [drawing.x.from(Math.min(...drag)), drawing.x.from(Math.max(...drag))],
        of: subject,
      });
    setDrag(undefined);
    setTip("");
  }
  const mouse = {
    onMouseDown: (event: MouseEvent) => event.button === 0 && setDrag([place(event)[0], place(event)[0]]),
    onMouseMove: move,
    onMouseUp: release,
    onMouseLeave: release,
    onDblClick: () => setZoom(undefined),
  };
  const reset = window && <Button action={() => setZoom(undefined)}>Whole</Button>;
  return (
    <Frame {...frame} tools={reset} draw={() => drawPlot(plot, 440, 280, window)}>
      <div class="plot" ref={box} {...mouse}>
        <Picture drawing={drawing} label={frame.title} />
        {drag && <i style={{ left: `${Math.min(...drag)}px`, width: `${Math.abs(drag[1] - drag[0])}px` }} />}
        {tip && <span class="tip">{tip}</span>}
      </div>
    </Frame>
  );
}
