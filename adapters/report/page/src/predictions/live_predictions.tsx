// The monitor asks the engine's newest model.
import { pointsOf } from "../figure/plot";
import { isInhibitor, plainName } from "../format";
import { rising, unique } from "../lists";
import type { Group } from "../model";
import { adjust, chosenIndex, useChoices } from "../state/choices";
import { useCurves, useFetched } from "../state/fetched";
import { useRun } from "../state/run";
import type { Addition } from "../state/treatments";
import { Menu } from "../ui/controls";
import { PredictedCurves, type Prediction } from "./predicted_curves";

const mostTimes = 16;
const mostUntried = 300;

interface Question {
  label: string;
  additions: Addition[];
}

/** As `infer --predict` takes it. Each question is a series, named by its position. */
function conditionsTable(group: string, questions: Question[], readAt: number[]): string {
  const all = questions.flatMap(({ additions }) => additions);
  const inputs = unique(all.map(({ input }) => input));
  const times = rising([
    ...readAt,
    ...all.flatMap(({ time }) => (time !== null && time <= (readAt.at(-1) ?? 0) ? time : [])),
  ]);
  const rows = questions.flatMap(({ additions }, series) =>
    times.map((now) => {
      const level = (name: string) =>
        additions.filter(({ input, time }) => input === name && (time ?? now) <= now).at(-1)?.level ?? 0;
      return [group, series, now, ...inputs.map(level)];
    }),
  );
  const quoted = (cell: string | number) =>
    typeof cell === "string" ? `"${cell.replaceAll('"', '""')}"` : cell;
  return [["group", "series", "time", ...inputs], ...rows]
    .map((row) => `${row.slice(group ? 0 : 1).map(quoted)}\n`)
    .join("");
}

function hexadecimal(text: string): string {
  return [...new TextEncoder().encode(text)].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

export function LivePredictions() {
  const run = useRun();
  const { group, treatments } = run;
  const choices = useChoices();
  const given = treatments.filter(({ doses }) => doses.size > 0 && ![...doses.keys()].some(isInhibitor));
  const untreated: Question = { label: "untreated", additions: [] };
  const stimuli = [...given, untreated];
  const tried = new Map(
    treatments.flatMap(({ doses }) => [...doses].filter(([input]) => isInhibitor(input))),
  );
  const drugs = unique([
    ...tried.keys(),
    ...group.species.slice(0, mostUntried).map((name) => `inhibit:${name}`),
  ]);
  const stimulus = chosenIndex(choices.get("stimulus"), stimuli.length);
  const inhibitor = chosenIndex(choices.get("inhibitor"), drugs.length + 1, 1);
  const [base = untreated, drug] = [stimuli[stimulus], drugs[inhibitor - 1]];
  const inhibited = drug && {
    label: `${base.label} + ${plainName(drug)}`,
    additions: [...base.additions, { input: drug, time: null, level: tried.get(drug) ?? 1 }],
  };
  const questions = inhibited ? [inhibited, base] : unique([base, untreated]);

  // Times by the longest series, which are few enough for an address.
  const [all = []] = useCurves(group.species[0] ?? "")
    .map(({ time }) => time)
    .sort((a, b) => b.length - a.length);
  const times = all.filter((_, index) => index % Math.ceil(all.length / mostTimes) === 0);
  const path = `predictions?run=${run.live?.key}&conditions=${hexadecimal(conditionsTable(group.group, questions, times))}`;
  const answer = useFetched<{ groups?: Group[]; problem?: string }>(
    run,
    times.length > 0 ? path : null,
    questions.map(({ label }) => label).join(),
  );
  const predicted = answer?.groups?.find((one) => one.group === group.group);
  const inputsOf = ({ additions }: Question) =>
    `${additions.map(({ input, level }) => `${input} ${level}`).sort()}`;
  const wasGiven = (question?: Question) =>
    treatments.some((one) => question && inputsOf(one) === inputsOf(question));
  const [asked, reference] = (predicted ? questions : []).map(({ label }, series): Prediction => {
    const own = predicted?.curves.filter((curve) => curve.series === `${series}`) ?? [];
    const curves = own.map(({ species, forecasts }) => {
      const column = (field: keyof (typeof forecasts)[0]) => forecasts.map((one) => one[field]);
      return [species, pointsOf(column("time"), column("mean"), column("low"), column("high"))] as const;
    });
    return { name: label, measured: wasGiven(questions[series]), curves: new Map(curves) };
  });
  const drugNames = ["none", ...drugs.map((name) => plainName(name) + (tried.has(name) ? "" : " (untried)"))];
  const tools = [
    <Menu
      label="Stimulus"
      options={stimuli.map(({ label }) => label)}
      chosen={stimulus}
      choose={(index) => adjust({ stimulus: `${index}` })}
    />,
    <Menu
      label="Inhibitor"
      options={drugNames}
      chosen={inhibitor}
      choose={(index) => adjust({ inhibitor: `${index}` })}
    />,
  ];
  return (
    <PredictedCurves
      note={
        answer?.problem ?? predicted?.caveats.map((text) => text.replace(/^[^.]*?: /, "")).join(" ") ?? ""
      }
      {...{ asked, reference, tools }}
    />
  );
}
