import type { ComponentChild, ComponentChildren, RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Legend } from "./legend";
import { type Drawing, type Labels, lettering, SaveButtons } from "./paper";

/** The width of the element that is given the reference. */
export function useWidth(): [number, RefObject<HTMLDivElement | null>] {
  const box = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(320);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([seen]) => {
      if (seen?.contentRect.width) setWidth(Math.floor(seen.contentRect.width));
    });
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, []);
  return [width, box];
}

export interface FrameProps extends Labels {
  /** In place of the title on the screen. */
  heading?: ComponentChild;
  /** The legend and caption are shown elsewhere, and are only in the saved file. */
  bare?: boolean;
  tools?: ComponentChildren;
}

/** The title, legend and caption around a drawing, and the buttons that save what `draw` gives. */
export function Frame(props: FrameProps & { draw: () => Drawing; children: ComponentChildren }) {
  const { title, legend = [], caption, heading, bare, tools, draw, children } = props;
  return (
    <figure>
      <header>
        <h3 title={title}>{heading ?? title}</h3>
        {tools}
        <SaveButtons title={title} legend={legend} caption={caption} draw={draw} />
      </header>
      {children}
      {!bare && <Legend entries={legend} />}
      {!bare && caption && <figcaption class="note">{caption}</figcaption>}
    </figure>
  );
}

/** `scale` null shrinks it to fit; otherwise it scrolls if it is too wide. */
export function Picture({
  drawing,
  label,
  scale = null,
}: {
  drawing: Drawing;
  label: string;
  scale?: number | null;
}) {
  const { width, height, content } = drawing;
  return (
    // biome-ignore lint/a11y/useSemanticElements: a drawing with buttons in it has no element of its own
    <svg
      class={scale === null ? "fitted" : ""}
      role="group"
      aria-label={label}
      width={width * (scale ?? 1)}
      height={height * (scale ?? 1)}
      viewBox={`0 0 ${width} ${height}`}
      {...lettering}
    >
      {content}
    </svg>
  );
}

/** A figure of one size, which shrinks to fit, but not below `leastScale`. */
export function Figure({
  drawing,
  leastScale = 0,
  ...frame
}: FrameProps & { drawing: Drawing; leastScale?: number }) {
  const [width, box] = useWidth();
  const fits = width >= leastScale * drawing.width;
  return (
    <Frame {...frame} draw={() => drawing}>
      <div class="stage" ref={box}>
        <Picture drawing={drawing} label={frame.title} scale={fits ? null : leastScale} />
      </div>
    </Frame>
  );
}
