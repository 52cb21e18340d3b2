import type { ComponentChild } from "preact";
import { useMemo } from "preact/hooks";
import { Chart } from "../figure/chart";
import type { WellReadings } from "../model";
import { useCurves, useWells } from "../state/fetched";
import { useRun } from "../state/run";
import { type CurveOptions, curveCaption, curvePlot } from "./curve_plot";
import { markLegend } from "./events";
import { type Coloured, treatmentLegend } from "./treatment_colours";

/** The wells' readings, if a chart needs them to mark saturation. */
export function useSaturatedWells(): WellReadings[] {
  return useWells(useRun().results.flagged_samples.some(({ saturated }) => saturated > 0));
}

interface Props extends CurveOptions {
  species: string;
  shown: Coloured;
  wells: WellReadings[];
  heading?: ComponentChild;
  height?: number;
}

/** One species, with the treatments on one axis. Its legend is the caller's to show. */
export function CurveChart({ species, shown, wells, heading, height, ...options }: Props) {
  const run = useRun();
  const curves = useCurves(species);
  const looks = JSON.stringify([options, [...shown].map(([{ label }, colour]) => [label, colour])]);
  const plot = useMemo(
    () => curvePlot(run, species, curves, shown, wells, options),
    [run, species, curves, wells, looks],
  );
  const legend = [...treatmentLegend(shown), ...markLegend([plot])];
  const caption =
    options.until === undefined ? curveCaption : `Readings until ${run.clock.text(options.until)}.`;
  if (!run.live && curves.length === 0)
    return <p class="note">{species} has no curves in this report. See states.csv.</p>;
  return <Chart title={run.titleOf(species)} {...{ heading, plot, legend, caption, height }} bare />;
}
