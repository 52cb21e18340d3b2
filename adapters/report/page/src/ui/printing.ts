import { options } from "preact";
import { useEffect, useState } from "preact/hooks";

let drawingForPrint = false;

/** What is drawn now goes to the printer before anything asynchronous can come. */
export function isDrawingForPrint(): boolean {
  return drawingForPrint;
}

/** Firefox copies the page as soon as it has announced printing, so the change cannot wait its turn. */
function atOnce(change: () => void): void {
  const usual = options.debounceRendering;
  options.debounceRendering = (draw) => draw();
  drawingForPrint = true;
  change();
  drawingForPrint = false;
  options.debounceRendering = usual;
}

/** True while the page is being printed, when long lists are shown whole. */
export function usePrinting(): boolean {
  const [printing, setPrinting] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    addEventListener("beforeprint", () => atOnce(() => setPrinting(true)), listening);
    addEventListener("afterprint", () => setPrinting(false), listening);
    return () => listening.abort();
  }, []);
  return printing;
}
