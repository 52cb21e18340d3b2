import { useMemo } from "preact/hooks";
import { mostPrintedCharts } from "../figure/chart_grid";
import { colours } from "../figure/colours";
import { Key, Legend, lineKey } from "../figure/legend";
import { isUneven } from "../figure/plot";
import { matches } from "../format";
import { rising, unique } from "../lists";
import { adjust, choose, useChoices } from "../state/choices";
import { useCurves } from "../state/fetched";
import { type Run, useRun } from "../state/run";
import { Button, NotFound, Panel, useSearch, useToggle } from "../ui/controls";
import { useMore } from "../ui/more";
import { CurveChart, useSaturatedWells } from "./curve_chart";
import { curveCaption } from "./curve_plot";
import { exclusionText, marksKey, samplesOf } from "./events";
import { SpeciesCurves } from "./species_curves";
import { type Coloured, firstTreatments, treatmentColours } from "./treatment_colours";

/** The legend, in which each treatment can be switched on and off. */
function TreatmentChooser({ shown }: { shown: Coloured }) {
  const { treatments } = useRun();
  const hidden = treatments.filter((one) => !shown.has(one));
  const [listed, more] = useMore(hidden.length, 12, 0);
  const offered = new Set(hidden.slice(0, listed));
  const show = (wanted: (index: number) => boolean) =>
    adjust({ show: [...treatments.keys()].filter(wanted).join("-") });
  return (
    <fieldset class="chips" aria-label="Treatments">
      {treatments.map((treatment, index) => {
        const colour = shown.get(treatment);
        const toggle = () => show((other) => shown.has(treatments[other] ?? treatment) !== (other === index));
        return (
          (colour || offered.has(treatment)) && (
            <button type="button" key={treatment.label} aria-pressed={!!colour} onClick={toggle}>
              <Key>{lineKey(colour ?? colours.grid, undefined, 3)}</Key>
              {treatment.label}
              {treatment.series.length > 1 && <small>n = {treatment.series.length}</small>}
            </button>
          )
        );
      })}
      {more}
      {treatments.length > 2 && [
        <Button link action={() => show(() => true)}>
          All
        </Button>,
        <Button link action={() => show(() => false)}>
          None
        </Button>,
      ]}
    </fieldset>
  );
}

/** Of very many species, those that responded most surely come first. */
function speciesInOrder({ group }: Run): string[] {
  const responders = group.species.length > 48 ? (group.responses?.rows ?? []) : [];
  return unique([...responders.map(({ species }) => species), ...group.species]);
}

export function CurvesView() {
  const run = useRun();
  const { treatments } = run;
  const choices = useChoices();
  const species = useMemo(() => speciesInOrder(run), [run]);
  const [search, searchBox] = useSearch(() => found[0] !== undefined && choose({ species: found[0] }));
  const found = species.filter((name) => matches(name, search));
  const [count, more] = useMore(found.length, 12, mostPrintedCharts);
  const firstCurves = useCurves(species[0] ?? "");
  const times = rising(firstCurves.flatMap(({ time }) => time));
  const [logX, logXBox] = useToggle("logtime", "Log time", isUneven(times));
  const isIntensity =
    run.description?.instrument === "mass_spectrometer" && !run.setup.scale && !run.group.kinases?.length;
  const [logY, logYBox] = useToggle(
    "loglevel",
    "Log level",
    isIntensity && firstCurves.every(({ mean }) => mean.every((level) => (level ?? 1) > 0)),
  );
  const wells = useSaturatedWells();

  const opened = choices.get("species");
  if (opened !== null && species.includes(opened)) {
    const back = <Button action={() => choose({ species: null })}>All species</Button>;
    return (
      <Panel name="curves" tools={[back, logXBox, logYBox]}>
        <SpeciesCurves species={opened} wells={wells} logX={logX} logY={logY} />
      </Panel>
    );
  }
  const picked = choices.get("show")?.split("-");
  const chosen = picked
    ? treatments.filter((_, index) => picked.includes(`${index}`))
    : firstTreatments(treatments);
  const shown = treatmentColours(chosen, treatments);
  const samples = samplesOf(run, chosen);
  const saturated = wells.some(({ sample, flags }) => flags.includes("s") && samples.includes(sample));
  const excluded = run.exclusionsOf(samples).map((one) => exclusionText(run, one));
  return (
    <Panel name="curves" tools={[searchBox, logXBox, logYBox]}>
      <TreatmentChooser shown={shown} />
      <Legend entries={marksKey(excluded, saturated)} />
      {found.length === 0 && <NotFound search={search} />}
      <div class={found.length <= 4 ? "charts few" : "charts"}>
        {found.slice(0, count).map((name) => (
          <CurveChart
            key={name}
            species={name}
            heading={
              <Button link action={() => choose({ species: name })}>
                {run.titleOf(name)}
              </Button>
            }
            height={found.length <= 4 ? 300 : 200}
            {...{ shown, wells, logX, logY }}
          />
        ))}
      </div>
      {more}
      <p class="note">
        {curveCaption}{" "}
        <span class="hint">
          Click a name for each treatment beside its control. Drag to zoom, and double-click to go back.
        </span>
      </p>
    </Panel>
  );
}
