// What speaks for the selected edge or species.
import { CurveChart, useSaturatedWells } from "../curves/curve_chart";
import { firstTreatments, treatmentColours, treatmentLegend } from "../curves/treatment_colours";
import { Chart } from "../figure/chart";
import { colours } from "../figure/colours";
import { Legend } from "../figure/legend";
import { pointsOf } from "../figure/plot";
import { listed, number, plainName } from "../format";
import { unique } from "../lists";
import type { Edge } from "../model";
import { openTab } from "../state/choices";
import { type Run, useRun } from "../state/run";
import { controlOf, type Treatment } from "../state/treatments";
import { Button, Panel } from "../ui/controls";
import { Facts } from "../ui/table";
import { EdgeTable, ProbabilityBar, select } from "./edge_table";
import {
  type Ends,
  edgeKey,
  edgeText,
  history,
  inhibitorsOf,
  inhibits,
  isEngine,
  measureOf,
  notesOf,
  priorOf,
} from "./edges";
import { influenceSentences } from "./influences";

const leastListed = 0.05;
const mostPairs = 3;

interface Props {
  /** Those that were believed at `until`, or else now. */
  edges: Edge[];
  until: number | undefined;
}

/** The inputs that act on a source itself, and the treatments that have one of them. */
function perturbing(run: Run, source: string): [string[], Treatment[]] {
  const inputs = run.group.inputs.includes(source) ? [source] : inhibitorsOf(run, source);
  return [inputs, run.treatments.filter(({ doses }) => inputs.some((input) => doses.has(input)))];
}

function supportText({ source, target, support }: Edge, run: Run): string {
  if (support === "prior") return "The prior network speaks for it more than the data do.";
  if (support === "timing")
    return `Only the timing of the curves suggests it. Something else may move both ${plainName(source)} and ${target}.`;
  return run.group.inputs.includes(source)
    ? `${target} responded when ${plainName(source)} was given.`
    : `${target} responded when ${source} was perturbed.`;
}

function EdgeFacts({ edge, edges }: { edge: Edge; edges: Edge[] }) {
  const run = useRun();
  const reverse = edges.find(({ source, target }) => source === edge.target && target === edge.source);
  const interval = notesOf(run)?.intervals[edges.indexOf(edge)];
  const unit = isEngine(run) && run.description?.time_unit;
  const prior = priorOf(run);
  const [, treated] = perturbing(run, edge.source);
  return (
    <Facts
      rows={[
        [measureOf(run), <ProbabilityBar edge={edge} />],
        ["effect", inhibits(edge) ? "inhibits" : "activates"],
        ["evidence", isEngine(run) && supportText(edge, run)],
        [
          "conditions",
          isEngine(run) &&
            edge.support === "perturbed" &&
            (listed(
              treated.map(({ label }) => label),
              5,
            ) ||
              `a series that started with ${edge.source} far from its usual level`),
        ],
        ["prior", prior.size > 0 && (prior.has(edgeKey(edge)) ? "has this edge" : "lacks this edge")],
        [
          "weight",
          `${number(edge.weight)}${unit ? ` per ${unit}` : ""}${edge.sd ? `, sd ${number(edge.sd, 2)}` : ""}`,
        ],
        [
          `${number(100 * (run.group.figures.confidence ?? 0), 4)}% interval`,
          interval && `${number(interval[0])} to ${number(interval[1])}`,
        ],
        ["the reverse", reverse && <ProbabilityBar edge={reverse} />],
      ]}
    />
  );
}

/** The curves of some species: where the source was perturbed beside their controls, or else in general. */
function EvidenceCurves({
  source,
  names,
  until,
}: {
  source: string;
  names: string[];
  until: Props["until"];
}) {
  const run = useRun();
  const wells = useSaturatedWells();
  const { treatments, group } = run;
  if (!run.live && group.curves.length === 0) return null;
  const [inputs, treated] = perturbing(run, source);
  const telling = treated.filter(({ doses }) => inputs[0] === source || doses.size > 1);
  const alone = treated.filter(({ doses }) => doses.size === 1 && doses.has(source));
  const few = alone.length > 0 ? alone : (telling.length > 0 ? telling : treated).slice(0, mostPairs);
  const pairs = unique(few.flatMap((one) => [controlOf(one, treatments, inputs) ?? [], one].flat()));
  const shown =
    pairs.length > 0
      ? treatmentColours(pairs, pairs)
      : treatmentColours(firstTreatments(treatments), treatments);
  return (
    <>
      {names
        .filter((name) => group.species.includes(name))
        .map((species) => (
          <CurveChart
            key={species}
            heading={
              <Button link action={() => openTab("Curves", { species })}>
                {run.titleOf(species)}
              </Button>
            }
            height={170}
            {...{ species, shown, wells, until }}
          />
        ))}
      <Legend entries={treatmentLegend(shown)} />
    </>
  );
}

function BeliefOverTime({ ends }: { ends: Ends }) {
  const run = useRun();
  const isThis = (edge: Edge) => edge.source === ends.source && edge.target === ends.target;
  const seen = history(run).map(({ time, edges }) => ({
    time,
    probability: edges.find(isThis)?.probability ?? 0,
  }));
  if (seen.length < 3) return null;
  const points = pointsOf(
    seen.map(({ time }) => run.clock.at(time)),
    seen.map(({ probability }) => probability),
  );
  const lines = [{ name: "", colour: colours.soft, style: "line" as const, points }];
  return (
    <Chart
      title="Belief as the readings came in"
      height={130}
      plot={{ lines, xLabel: run.clock.label, yLabel: "probability", yRange: [0, 1] }}
    />
  );
}

function Warnings({ source, target }: Ends) {
  const run = useRun();
  const alike = run.group.indistinguishable
    .find((set) => set.includes(source))
    ?.filter((name) => name !== source);
  const texts = [
    alike && `The data cannot tell ${plainName(source)} from ${listed(alike.map(plainName))}.`,
    ...influenceSentences(run, target),
  ];
  return <>{texts.map((text) => text && <p class="warning">{text}</p>)}</>;
}

const close = () => <Button action={() => select(null, null)}>Close</Button>;

export function EdgePanel({ source, target, edges, until }: Ends & Props) {
  const edge = edges.find((one) => one.source === source && one.target === target);
  const rivals = edges.filter(
    (one) => one.target === target && one !== edge && one.probability >= leastListed,
  );
  return (
    <Panel
      name="evidence"
      title={edge ? edgeText(edge) : `${plainName(source)} to ${target}`}
      tools={close()}
    >
      {edge ? <EdgeFacts edge={edge} edges={edges} /> : <p>This edge is not among the likely ones.</p>}
      {until === undefined && <Warnings source={source} target={target} />}
      <EvidenceCurves source={source} names={[target, source]} until={until} />
      {until === undefined && <BeliefOverTime ends={{ source, target }} />}
      {rivals.length > 0 && [<h3>What else may drive {target}</h3>, <EdgeTable edges={rivals} step={4} />]}
    </Panel>
  );
}

export function SpeciesPanel({ name, edges, until }: Props & { name: string }) {
  const isInput = useRun().group.inputs.includes(name);
  const list = (title: string, end: "source" | "target") => {
    const own = edges.filter((edge) => edge[end] === name && edge.probability >= leastListed);
    return [
      <h3>{title}</h3>,
      own.length > 0 ? <EdgeTable edges={own} step={6} /> : <p class="note">No likely edge.</p>,
    ];
  };
  return (
    <Panel name="evidence" title={plainName(name)} tools={close()}>
      {!isInput && list("Driven by", "target")}
      {list("Drives", "source")}
      {until === undefined && <Warnings source={name} target={name} />}
      {!isInput && <EvidenceCurves source="" names={[name]} until={until} />}
    </Panel>
  );
}
