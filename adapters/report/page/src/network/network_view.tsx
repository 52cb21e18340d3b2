import type { ComponentChild } from "preact";
import { useMemo } from "preact/hooks";
import { count, listed, matches, plainName } from "../format";
import { groupBy, unique } from "../lists";
import type { Edge } from "../model";
import { adjust, chosenIndex, useChoices } from "../state/choices";
import { type Run, useRun } from "../state/run";
import { Button, Menu, NotFound, Panel, useSearch, useToggle } from "../ui/controls";
import { Sentences } from "../ui/table";
import { EdgeTable, select } from "./edge_table";
import {
  believedAt,
  edgeCount,
  edgeKey,
  history,
  isEngine,
  measureOf,
  priorOf,
  quickWarning,
  usualThreshold,
} from "./edges";
import { EdgePanel, SpeciesPanel } from "./evidence";
import { Pathway } from "./pathway";

/** More than this cannot be read. Search and selection reach the rest. */
const mostDrawn = 60;
/** Where there are too many edges, so many of each input are drawn: beside others, and if there are few others. */
const mostOfInput = [3, 16] as const;
const mostAtFocus = 30;
const timeSteps = 200;

function useThreshold(run: Run): [number, ComponentChild] {
  const chosen = Number(useChoices().get("threshold"));
  if (!isEngine(run)) return [0, null];
  const threshold = chosen > 0 && chosen <= 1 ? chosen : usualThreshold;
  const slider = (
    <label>
      Probability at least
      <input
        id="threshold"
        type="range"
        min={0.01}
        max={0.99}
        step={0.01}
        value={threshold}
        onInput={(event) => adjust({ threshold: event.currentTarget.value })}
      />
      <output>{threshold.toFixed(2)}</output>
    </label>
  );
  return [threshold, slider];
}

/** The time whose belief is shown; undefined for the latest. */
function usePast(run: Run): [number | undefined, ComponentChild] {
  const chosen = Number(useChoices().get("time") ?? Number.NaN);
  const end = run.group.time;
  const start = Math.min(run.group.edge_events[0]?.time ?? end, history(run)[0]?.time ?? end);
  const time = chosen < end ? chosen : undefined;
  const move = (step: number) =>
    adjust({ time: step < timeSteps ? `${start + (step / timeSteps) * (end - start)}` : null });
  const slider = start < end && (
    <div class="tools past">
      <label>
        What was believed at
        <input
          id="time"
          type="range"
          min={0}
          max={timeSteps}
          value={(timeSteps * ((time ?? end) - start)) / (end - start)}
          onInput={(event) => move(event.currentTarget.valueAsNumber)}
        />
        <output>{time === undefined ? "the latest reading" : run.clock.text(time)}</output>
      </label>
      {time !== undefined && <Button action={() => move(timeSteps)}>Latest</Button>}
    </div>
  );
  return [time, slider];
}

function surest(likely: Edge[], inputs: string[], isMarked: (edge: Edge) => boolean): Edge[] {
  if (likely.length <= mostDrawn) return likely;
  const bySource = groupBy(likely, ({ source }) => source);
  const hasOthers = likely.filter(({ source }) => !inputs.includes(source)).length >= mostDrawn / 4;
  const crowding = new Set(
    inputs.flatMap((input) => bySource.get(input)?.slice(mostOfInput[hasOthers ? 0 : 1]) ?? []),
  );
  const first = likely.filter((edge) => !crowding.has(edge)).slice(0, mostDrawn);
  return [
    ...first,
    ...likely.filter((edge) => isMarked(edge) && !first.includes(edge)).slice(0, mostAtFocus),
  ];
}

function captionOf(run: Run, likely: Edge[], drawn: Edge[], threshold: number): string {
  const all = edgeCount(run, likely);
  const which = isEngine(run)
    ? `${all} of probability ${threshold.toFixed(2)} or more`
    : `The ${all} of network.sif`;
  const part =
    drawn.length < likely.length
      ? `, of which ${drawn.length} are drawn: the surest${run.group.inputs.length > 0 ? " (with few of each input)" : ""}, and those of what is found or selected`
      : "";
  return `${which}${part}. A thicker edge has a higher ${measureOf(run)}.`;
}

export function NetworkView() {
  const run = useRun();
  const { group, clock } = run;
  const choices = useChoices();
  const [source, target] = [choices.get("source"), choices.get("target")];
  const [threshold, thresholdSlider] = useThreshold(run);
  const [until, timeSlider] = usePast(run);
  const { edges, replayed } =
    until === undefined ? { edges: group.edges, replayed: false } : believedAt(run, until);
  const [search, searchBox] = useSearch(() => {
    const best = found.find((name) => plainName(name).length === search.length) ?? found[0];
    if (best !== undefined) select(best, null);
  });
  const found = search
    ? [...group.species, ...group.inputs].filter((name) => matches(plainName(name), search))
    : [];

  const [withInputs, inputsBox] = useToggle("inputs", "Inputs", true);
  const likely = edges.filter(
    (edge) => edge.probability >= threshold && (withInputs || !group.inputs.includes(edge.source)),
  );
  const selected = source !== null && target !== null ? edgeKey({ source, target }) : source;
  const marked = new Set([...found, ...(selected === null ? [] : [selected])]);
  const isMarked = (edge: Edge) =>
    marked.has(edge.source) || marked.has(edge.target) || marked.has(edgeKey(edge));
  const drawn = surest(likely, group.inputs, isMarked);
  const linked = new Set(likely.flatMap((edge) => [edge.source, edge.target]));

  const prior = useMemo(() => priorOf(run), [run]);
  const kept = new Set(edges.filter((edge) => edge.probability >= threshold).map(edgeKey));
  const dropped = until === undefined ? [...prior].flatMap(([key, ends]) => (kept.has(key) ? [] : ends)) : [];
  const nodes = new Set(drawn.flatMap((edge) => [edge.source, edge.target]));
  const drawable = dropped.filter((ends) => nodes.has(ends.source) && nodes.has(ends.target));
  const [withDropped, droppedBox] = useToggle(
    "dropped",
    "Dropped prior edges",
    drawable.length <= mostAtFocus,
  );
  const direction = chosenIndex(choices.get("direction"), 3);
  const sideways = [undefined, false, true][direction];
  const directionMenu = (
    <Menu
      label="Direction"
      options={["to fit", "down", "across"]}
      chosen={direction}
      choose={(index) => adjust({ direction: `${index}` })}
    />
  );
  const [enlarged, enlargedBox] = useToggle("enlarged", "Full size", false);

  const unlinked = (search ? found : group.species).filter((name) => !linked.has(name));
  const listedEdges = useMemo(
    () => edges.filter((edge) => edge.probability >= Math.min(threshold, 0.05)),
    [edges, threshold],
  );
  const tools = [
    searchBox,
    thresholdSlider,
    isEngine(run) && group.inputs.length > 0 && inputsBox,
    drawable.length > 0 && droppedBox,
    directionMenu,
    enlargedBox,
  ];
  return (
    <div class="beside">
      <Panel name="network" tools={tools}>
        {timeSlider}
        {search && found.length === 0 && <NotFound search={search} />}
        {until === undefined && run.results.tempo === "step" && <p class="warning">{quickWarning}</p>}
        {until !== undefined && (
          <p class="warning">
            This is what the quick estimate believed at {clock.text(until)}, from the readings until then
            {replayed && ": the edges that had passed 0.9"}. It shows evidence gathering, not the cells
            changing.
          </p>
        )}
        {drawn.length > 0 ? (
          <Pathway
            edges={drawn}
            dropped={withDropped ? drawable.slice(0, mostDrawn) : []}
            title={[
              group.group,
              until === undefined ? "Network" : `Network as believed at ${clock.text(until)}`,
            ]
              .filter((part) => part)
              .join(": ")}
            caption={captionOf(run, likely, drawn, threshold)}
            {...{ marked, sideways, enlarged, select }}
          />
        ) : (
          <p class="empty">
            {isEngine(run)
              ? `No edge has a probability of ${threshold.toFixed(2)} or more.`
              : "No edge was found."}
          </p>
        )}
        {drawn.length > 0 && unlinked.length > 0 && (
          <p class="note">Without such an edge: {listed(unlinked.map(plainName), 12)}.</p>
        )}
      </Panel>
      <aside>
        {source !== null && target !== null && <EdgePanel {...{ source, target, edges, until }} />}
        {source !== null && target === null && <SpeciesPanel name={source} {...{ edges, until }} />}
        {listedEdges.length > 0 && (
          <Panel name="edges" title="Edges, surest first">
            <EdgeTable edges={listedEdges} step={15} full={source === null} />
          </Panel>
        )}
        {dropped.length > 0 && (
          <Panel name="dropped" title={`${count(dropped.length, "edge")} dropped from the prior`}>
            <Sentences texts={unique(dropped.map((ends) => `${plainName(ends.source)} to ${ends.target}`))} />
          </Panel>
        )}
      </aside>
    </div>
  );
}
