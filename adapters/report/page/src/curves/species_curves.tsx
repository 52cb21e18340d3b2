import { useMemo } from "preact/hooks";
import { rangeOfY } from "../figure/axes";
import { ChartGrid } from "../figure/chart_grid";
import { colours } from "../figure/colours";
import { lineKey } from "../figure/legend";
import { count } from "../format";
import type { WellReadings } from "../model";
import { useCurves } from "../state/fetched";
import { useRun } from "../state/run";
import { controlOf, type Treatment } from "../state/treatments";
import { type CurveOptions, curveCaption, curvePlot } from "./curve_plot";
import { markLegend } from "./events";
import { treatmentLegend } from "./treatment_colours";

/** One species: a panel for each treatment beside its control, all on one scale. */
export function SpeciesCurves({
  species,
  wells,
  logX,
  logY,
}: CurveOptions & { species: string; wells: WellReadings[] }) {
  const run = useRun();
  const curves = useCurves(species);
  const { treatments } = run;
  const plotOf = (shown: Map<Treatment, string>) =>
    curvePlot(run, species, curves, shown, wells, { logX, logY, replicates: true });
  const whole = useMemo(
    () => plotOf(new Map(treatments.map((one) => [one, ""]))),
    [run, species, curves, wells, logY],
  );
  const yRange = useMemo(() => rangeOfY(whole), [whole]);
  const drawn = new Set(curves.map(({ series }) => series));
  const present = treatments.filter(({ series }) => series.some((name) => drawn.has(name)));
  const treated = present.filter(({ isUntreated }) => !isUntreated);
  const hasControls = treated.some((one) => controlOf(one, present));

  function panel(treatment: Treatment) {
    const control = controlOf(treatment, present);
    const shown = new Map(control ? [[control, colours.control]] : []).set(treatment, colours.activates);
    const plot = { ...plotOf(shown), yRange };
    const title =
      control && !control.isUntreated ? `${treatment.label}, against ${control.label}` : treatment.label;
    return {
      title,
      plot,
      legend: [{ label: run.titleOf(species) }, ...treatmentLegend(shown), ...markLegend([plot])],
    };
  }
  const legend = [
    { label: "the treatment", key: lineKey(colours.activates) },
    ...(hasControls
      ? [{ label: "its control: untreated, unless the title names another", key: lineKey(colours.control) }]
      : []),
    ...(present.some(({ series }) => series.length > 1)
      ? [{ label: "one replicate", key: lineKey(colours.faint, undefined, 1) }]
      : []),
    ...markLegend([whole]),
  ];
  const absent = treatments.length - present.length;
  return (
    <>
      <ChartGrid
        title={run.titleOf(species)}
        items={treated.length > 0 ? treated : present}
        step={24}
        caption={curveCaption}
        {...{ panel, legend }}
      />
      {curves.length > 0 && absent > 0 && (
        <p class="note">
          There is no curve here for {count(absent, "treatment")}. states.csv has all that were read.
        </p>
      )}
    </>
  );
}
