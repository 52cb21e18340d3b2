// The answers to a biologist's first questions, in words.
import type { ComponentChildren } from "preact";
import { exclusionText } from "../curves/events";
import { count, isInhibitor, listed, percent, plainName } from "../format";
import { unique } from "../lists";
import { EdgeTable } from "../network/edge_table";
import { edgeCount, isEngine, quickWarning, usualThreshold } from "../network/edges";
import { influenceSentences } from "../network/influences";
import { Suggestions } from "../predictions/suggestions";
import type { Comparison, Response, Responses } from "../responses/model";
import { calledAt, comparisonText, effectText, isCalled } from "../responses/words";
import { openTab } from "../state/choices";
import { type Run, useRun } from "../state/run";
import { Button, Panel } from "../ui/controls";
import { Sentences } from "../ui/table";

function Answer({
  title,
  tab,
  children,
}: {
  title: string;
  tab?: string | false;
  children: ComponentChildren;
}) {
  return (
    <Panel
      title={title}
      tools={
        tab && (
          <Button link action={() => openTab(tab)}>
            {tab} ›
          </Button>
        )
      }
    >
      {children}
    </Panel>
  );
}

function measuredText(run: Run): string {
  const { group, treatments, clock, description, results } = run;
  const measured = run.report.notes?.networks[run.groupIndex]?.measured ?? [];
  const names = measured.length > 0 ? measured.map((index) => group.species[index] ?? "") : group.species;
  const what = `${count(names.length, group.kinases?.length ? "kinase" : "species", group.kinases?.length ? "kinases" : "species")} (${listed(names, 5)})`;
  const by = { table: "", plate_reader: " on a plate reader", mass_spectrometer: " by mass spectrometry" }[
    description?.instrument ?? "table"
  ];
  const inputs = unique(treatments.flatMap(({ doses }) => [...doses.keys()]));
  const kinds = [inputs.filter((input) => !isInhibitor(input)), inputs.filter(isInhibitor)];
  const given = kinds.flatMap((own) => (own.length > 0 ? listed(own.map(plainName), 8) : [])).join(", with ");
  return [
    results.groups.length > 1 && `This is ${group.group}, one of ${results.groups.length} groups.`,
    `${what} ${names.length === 1 ? "was" : "were"} followed${by} in ${count(group.series.length, "time course")}, up to ${clock.text(group.time)}.`,
    !given && "No stimulus or inhibitor is recorded.",
    given && treatments.length <= 4 && `Treatments: ${treatments.map(({ label }) => label).join("; ")}.`,
    given && treatments.length > 4 && `The ${treatments.length} treatments used ${given}.`,
  ]
    .filter((sentence) => sentence)
    .join(" ");
}

function Responded({ responses }: { responses: Responses }) {
  const run = useRun();
  const rate = `a false discovery rate of ${percent(calledAt)}`;
  if (responses.called === 0) return <p>No species changed by more than chance allows, at {rate}.</p>;
  // First what each input does alone, then what inhibitors take away.
  const place = ({ input, given }: Comparison) => (!given ? 0 : isInhibitor(input) ? 1 : 2);
  const texts = [...responses.treatments.entries()]
    .filter(([, { called }]) => called > 0)
    .sort(([, a], [, b]) => place(a) - place(b) || b.called - a.called)
    .map(([index, comparison]) => {
      const own = responses.rows.filter((row) => row.treatment === index && isCalled(row));
      const surely = ({ low, high }: Response) => Math.max(low, -high);
      const largest = own.sort((a, b) => surely(b) - surely(a)).slice(0, 3);
      const examples = largest.map(
        (row) =>
          `${row.species} ${effectText(row, responses)} at ${run.clock.about(row.peak_time, comparison.start)}`,
      );
      return [
        <strong>{comparisonText(run, comparison)}: </strong>,
        `${count(comparison.called, "species", "species")} responded`,
        examples.length > 0 &&
          `${comparison.called > examples.length ? ", most of all" : ":"} ${listed(examples)}`,
        ".",
      ];
    });
  return (
    <>
      <Sentences texts={texts} step={4} />
      <p class="note">
        {count(responses.called, "response")} in all, at {rate}.
      </p>
    </>
  );
}

function BestEdges() {
  const run = useRun();
  const likely = run.group.edges.filter(({ probability }) => !isEngine(run) || probability >= usualThreshold);
  if (likely.length === 0)
    return <p>The data make no edge more likely than not{run.live && !run.results.final && " so far"}.</p>;
  const tested = likely.filter(({ support }) => support === "perturbed");
  return (
    <>
      <p>
        {isEngine(run)
          ? `${edgeCount(run, likely)} ${likely.length === 1 ? "is" : "are"} more likely than not. For ${tested.length === likely.length ? "each" : tested.length || "none"} of them, the target responded when the source was perturbed.`
          : `The network has ${count(likely.length, "edge")}.`}
      </p>
      {run.results.tempo === "step" && <p class="warning">{quickWarning}</p>}
      <EdgeTable
        edges={likely}
        step={6}
        full
        open={(source, target) => openTab("Network", { source, target })}
      />
    </>
  );
}

function cautions(run: Run): string[] {
  const { group, results } = run;
  const saturated = results.counters.saturated_readings ?? 0;
  return [
    ...group.caveats,
    ...run.setup.exclusions.map((one) => `Left out on request: ${exclusionText(run, one)}.`),
    ...(saturated > 0
      ? [
          `${count(saturated, "reading was", "readings were")} saturated, and only say that the level was at least that high.`,
        ]
      : []),
    ...influenceSentences(run),
  ];
}

export function Overview({ tabs }: { tabs: string[] }) {
  const run = useRun();
  const { group } = run;
  const tab = (name: string) => tabs.includes(name) && name;
  const limits = cautions(run);
  const notes = unique([...((run.report.summary?.notes as string[]) ?? []), ...run.results.notes]);
  const doable = group.suggestions.filter(({ to_obtain }) => !to_obtain);
  return (
    <div class="stack narrow overview">
      <Answer title="What was measured" tab={tab("Curves")}>
        <p>{measuredText(run)}</p>
      </Answer>
      {group.responses && (
        <Answer title="What responded" tab={tab("Responses")}>
          <Responded responses={group.responses} />
        </Answer>
      )}
      {tab("Network") && (
        <Answer title="What drives what" tab="Network">
          <BestEdges />
        </Answer>
      )}
      {group.validation && (
        <Answer title="How well the model predicts" tab={tab("What if")}>
          <p>{group.validation.summary}</p>
        </Answer>
      )}
      {group.suggestions.length > 0 && (
        <Answer title="What to do next" tab={tab("Next plate")}>
          <Suggestions suggestions={doable.length > 0 ? doable : group.suggestions} step={3} />
        </Answer>
      )}
      {limits.length > 0 && (
        <Answer title="Read with care">
          <Sentences texts={limits} />
        </Answer>
      )}
      {notes.length > 0 && (
        <Answer title="What was assumed">
          <Sentences texts={notes} />
        </Answer>
      )}
    </div>
  );
}
