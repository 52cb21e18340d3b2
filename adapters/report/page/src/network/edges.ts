// A group's edges: now, in the past, and against the prior.
import { colours } from "../figure/colours";
import { count, plainName } from "../format";
import type { Edge, NetworkNotes } from "../model";
import type { Run } from "../state/run";

export interface Ends {
  source: string;
  target: string;
}

export const usualThreshold = 0.5;

export function edgeKey({ source, target }: Ends): string {
  return `${source.length}:${source}${target}`;
}

export function inhibits(edge: Edge): boolean {
  return (edge.weight ?? 0) < 0;
}

export function edgeColour(edge: Edge): string {
  return inhibits(edge) ? colours.inhibits : colours.activates;
}

export function edgeText(edge: Edge): string {
  return `${plainName(edge.source)} ${inhibits(edge) ? "⊣" : "→"} ${edge.target}`;
}

/** The engine gives every edge a probability and a support. Other analyses give one network. */
export function isEngine(run: Run): boolean {
  return run.analysis === "infer";
}

/** The page is given only the likeliest edges, in round thousands. */
export function edgeCount({ group }: Run, some: Edge[]): string {
  const isCut = some.length === group.edges.length && some.length >= 1000 && some.length % 1000 === 0;
  return `${isCut ? "At least " : ""}${count(some.length, "edge")}`;
}

/** For results that the engine has not refined. */
export const quickWarning =
  "These edges are a quick estimate. It often links a ligand straight to all that lies downstream; the full analysis sorts that out.";

/** What an edge's number between 0 and 1 is. */
export function measureOf(run: Run): string {
  return run.analysis === "latent" ? "confidence" : "probability";
}

export const supportWords = {
  perturbed: "source perturbed",
  timing: "timing only",
  prior: "mostly prior",
};

/** The networks of this group that the monitor saw, oldest first. */
export function history({ live, group }: Run): { time: number; edges: Edge[] }[] {
  return live?.moments.flatMap(({ groups }) => groups.filter((one) => one.group === group.group)) ?? [];
}

/** What was believed at that time. Before the monitor's first network, it is replayed from the edge events. */
export function believedAt(run: Run, time: number): { edges: Edge[]; replayed: boolean } {
  const seen = history(run)
    .filter((moment) => moment.time <= time)
    .at(-1);
  if (seen) return { edges: seen.edges, replayed: false };
  const standing = new Map<string, Edge>();
  for (const event of run.group.edge_events.filter((past) => past.time <= time)) {
    if (event.kind === "appeared") standing.set(edgeKey(event), event);
    else standing.delete(edgeKey(event));
  }
  return { edges: [...standing.values()].sort((a, b) => b.probability - a.probability), replayed: true };
}

export function notesOf(run: Run): NetworkNotes | undefined {
  return run.report.notes?.networks[run.groupIndex];
}

/** By their keys. */
export function priorOf(run: Run): Map<string, Ends> {
  const names = [...run.group.species, ...run.group.inputs];
  const prior = (notesOf(run)?.prior ?? run.report.prior ?? []).map(([source, target]) => {
    return { source: names[source] ?? "", target: names[target] ?? "" };
  });
  return new Map(prior.map((ends) => [edgeKey(ends), ends]));
}

/** Empty without a prior, and for an edge from an input that the prior does not have: few priors list those. */
export function standingOf(run: Run, prior: Map<string, Ends>, edge: Ends): "kept" | "new" | "" {
  if (prior.has(edgeKey(edge))) return "kept";
  return prior.size > 0 && !run.group.inputs.includes(edge.source) ? "new" : "";
}

/** The inputs that are known to block this species. */
export function inhibitorsOf({ setup, group, description }: Run, species: string): string[] {
  return setup.targets.flatMap(([input, target]) =>
    group.species[target] === species ? (description?.inputs[input] ?? []) : [],
  );
}
