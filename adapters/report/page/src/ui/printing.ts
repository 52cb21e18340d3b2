import { useEffect, useState } from "preact/hooks";

/** True while the page is being printed, when long lists are shown whole. */
export function usePrinting(): boolean {
  const [printing, setPrinting] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    addEventListener("beforeprint", () => setPrinting(true), listening);
    addEventListener("afterprint", () => setPrinting(false), listening);
    return () => listening.abort();
  }, []);
  return printing;
}
