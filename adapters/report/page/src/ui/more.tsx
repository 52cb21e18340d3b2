import type { ComponentChild } from "preact";
import { useState } from "preact/hooks";
import { number } from "../format";
import { usePrinting } from "./printing";

/** How many of `total` things to show, and the button that asks for `step` more. */
export function useMore(total: number, step: number, mostPrinted: number): [number, ComponentChild] {
  const [asked, setAsked] = useState(step);
  const printing = usePrinting();
  const shown = Math.min(total, printing ? Math.max(asked, mostPrinted) : asked);
  const left = number(total - shown);
  const more = printing ? (
    <p class="note">And {left} more, which the result files hold.</p>
  ) : (
    <button
      type="button"
      class="link more"
      onClick={() => setAsked(asked + Math.max(step, Math.min(asked, 200)))}
    >
      Show more ({left} left)
    </button>
  );
  return [shown, shown < total && more];
}
