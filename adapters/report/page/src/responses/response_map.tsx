import { useMemo } from "preact/hooks";
import { Figure, useWidth } from "../figure/figure";
import { drawHeatMap } from "../figure/heat_map";
import { count, number, percent } from "../format";
import { groupBy } from "../lists";
import { choose } from "../state/choices";
import { useRun } from "../state/run";
import type { Response, Responses } from "./model";
import { calledAt, comparisonName, effectLabel, isCalled, responseKey } from "./words";

const mostBlocks = 8;

/** A row for each species that responded, earliest first, and a block of times for each treatment. */
export function ResponseMap({ responses, rows }: { responses: Responses; rows: Response[] }) {
  const run = useRun();
  const { clock } = run;
  const [width, box] = useWidth();
  const { drawing, caption } = useMemo(() => {
    const called = rows.filter(isCalled);
    const isPlain = (treatment: number) => Number(!responses.treatments[treatment]?.given);
    const busiest = [...groupBy(called, ({ treatment }) => treatment)].sort(
      ([i, a], [j, b]) => isPlain(j) - isPlain(i) || b.length - a.length,
    );
    const blocks = busiest.slice(0, mostBlocks).map(([treatment]) => treatment);
    const onset = ({ onset, peak_time }: Response) => onset ?? peak_time;
    const order = (a: Response, b: Response) =>
      Math.sign(b.effect) - Math.sign(a.effect) || onset(a) - onset(b) || a.peak_time - b.peak_time;
    // Each species stands where its surest response puts it.
    const leading = [
      ...groupBy(
        called.filter(({ treatment }) => blocks.includes(treatment)),
        ({ species }) => species,
      ).values(),
    ];
    const all = new Map(responses.rows.map((row) => [responseKey(row), row]));
    const drawing = drawHeatMap({
      rows: leading
        .flatMap((own) => own.slice(0, 1))
        .sort(order)
        .map((row) => ({
          name: row.species,
          values: blocks.flatMap(
            (treatment) =>
              all.get(responseKey({ ...row, treatment }))?.curve.mean ?? responses.times.map(() => null),
          ),
          open: () => choose({ response: responseKey(row) }),
        })),
      blocks: blocks.flatMap((treatment) => {
        const comparison = responses.treatments[treatment];
        return comparison
          ? {
              title: comparisonName(run, comparison),
              columns: responses.times.map((time) => number(clock.at(time), 2)),
            }
          : [];
      }),
      columnsTitle: clock.label,
      scaleTitle: effectLabel(responses),
      width: Math.max(width, 90 * blocks.length),
    });
    const part =
      busiest.length > blocks.length
        ? ` These are ${blocks.length} of the ${busiest.length} treatments with responses.`
        : "";
    const caption = `${count(leading.length, "species", "species")} that responded at a false discovery rate of ${percent(calledAt)}: those that rose, then those that fell, each by onset. Grey: no response is listed.${part}`;
    return { drawing, caption };
  }, [responses, rows, width]);
  return (
    <div ref={box}>
      <Figure title="Responses by onset" drawing={drawing} caption={caption} leastScale={0.8} />
    </div>
  );
}
