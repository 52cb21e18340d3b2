// The side panels of the network view.
import { Chart } from "./chart";
import { z90 } from "./curves";
import { bar, button, type Child, html, note, panel, table } from "./dom";
import { count, edgeColour, edgeText, inhibits, number } from "./format";
import type { Edge, Group } from "./model";
import { edgeKey, type Store } from "./store";

const historyChart = new Chart();

function probabilityBar(edge: Edge): HTMLElement {
  return bar(edge.probability, edgeColour(edge), edge.probability.toFixed(2));
}

export function edgeTable(store: Store, edges: Edge[], step: number): HTMLElement {
  const cells = (edge: Edge) => {
    const selection = { source: edge.source, target: edge.target };
    return [
      button(edgeText(edge), () => store.choose({ selection }), { class: "link edge" }),
      probabilityBar(edge),
    ];
  };
  return table([], edges, cells, step);
}

function closeButton(store: Store): HTMLElement {
  return button("Close", () => store.choose({ selection: null }));
}

function probabilityHistory(store: Store, group: Group, key: string): Child {
  const seen = store.history.map(({ time, edges }) => {
    return { time, probability: edges.find((edge) => edgeKey(edge) === key)?.probability ?? 0 };
  });
  const first = seen[0]?.time ?? Number.POSITIVE_INFINITY;
  const events = group.edge_events.filter((event) => edgeKey(event) === key && event.time < first);
  const now = group.edges
    .filter((edge) => edgeKey(edge) === key)
    .map((edge) => ({ ...edge, time: group.time }));
  const points = [...events, ...seen.filter(({ time }) => time < group.time), ...now];
  if (points.length < 2) return null;
  const { clock } = store;
  const x = points.map(({ time }) => time / clock.divisor);
  const y = points.map(({ probability }) => probability);
  historyChart.show({
    title: "Probability over time",
    x_label: clock.label,
    y_label: "",
    y_range: [-0.05, 1.05],
    traces: [{ name: "", style: "line_and_points", x, y }],
  });
  return historyChart.element;
}

function warnings(store: Store, group: Group, source: string, target: string): Child[] {
  const alike = group.indistinguishable
    .find((set) => set.includes(source))
    ?.filter((name) => name !== source);
  const hidden = group.hidden_influences.filter(({ species }) => species === target);
  const spans = hidden.slice(0, 3).map((one) => `${one.series} from ${store.clock.text(one.from_time)}`);
  return [
    alike && `The data cannot tell ${source} from ${someOf(alike)}.`,
    hidden.length > 0 && `Something unmeasured also drives ${target}: ${spans.join(", ")}.`,
  ].map((text) => text && html("p", { class: "warning" }, text));
}

function supportText({ source, target, support }: Edge): string {
  if (support === "perturbed") return `${source} was perturbed, and ${target} answered`;
  return support === "prior" ? "the prior network, more than the data" : "only the timing of the curves";
}

function edgeFacts(store: Store, edge: Edge, reverse: Edge | undefined): HTMLElement {
  const { weight, sd } = edge;
  // Only the engine's weights are rates, and only it says what supports an edge.
  const isRate = (store.report.summary?.analysis ?? "infer") === "infer";
  const unit = isRate && store.report.description?.time_unit;
  const facts: [string, Child][] = [
    ["Probability", probabilityBar(edge)],
    ["Supported by", isRate && supportText(edge)],
    ["Effect", inhibits(edge) ? "inhibits" : "activates"],
    ["Weight, if it exists", `${number(weight)} ± ${number(sd, 2)}${unit ? ` per ${unit}` : ""}`],
    [
      "90% interval",
      weight !== null && sd !== null && `${number(weight - z90 * sd)} to ${number(weight + z90 * sd)}`,
    ],
    ["Reverse direction", reverse ? probabilityBar(reverse) : "not among the likely edges"],
  ];
  const rows = facts.filter(([, value]) => value);
  return html(
    "div",
    { class: "facts" },
    table([], rows, (fact) => fact),
  );
}

export function edgePanel(store: Store, group: Group, source: string, target: string): HTMLElement {
  const { edges } = store.network;
  const edge = edges.find((one) => one.source === source && one.target === target);
  const reverse = edges.find((one) => one.source === target && one.target === source);
  const rivals = edges.filter((one) => one.target === target && one !== edge && one.probability >= 0.05);
  return panel(
    edge ? edgeText(edge) : `${source} to ${target}`,
    [closeButton(store)],
    edge ? edgeFacts(store, edge, reverse) : note("This edge is not among the likely ones at this time."),
    ...warnings(store, group, source, target),
    probabilityHistory(store, group, edgeKey({ source, target })),
    rivals.length > 0 && html("h3", {}, `Other candidates for ${target}`),
    rivals.length > 0 && edgeTable(store, rivals, 3),
  );
}

export function speciesPanel(store: Store, group: Group, name: string): HTMLElement {
  const likely = store.network.edges.filter((edge) => edge.probability >= 0.05);
  const list = (title: string, end: "source" | "target") => {
    const edges = likely.filter((edge) => edge[end] === name);
    return [html("h3", {}, title), edges.length > 0 ? edgeTable(store, edges, 5) : note("No likely edge.")];
  };
  return panel(
    name,
    [closeButton(store)],
    ...(group.inputs.includes(name) ? [] : list("Driven by", "target")),
    ...list("Drives", "source"),
    ...warnings(store, group, name, name),
  );
}

function someOf(names: string[]): string {
  return names.slice(0, 6).join(", ") + (names.length > 6 ? ` and ${count(names.length - 6, "other")}` : "");
}

export function suggestionPanel(group: Group): HTMLElement {
  const list = table(
    [],
    group.suggestions,
    ({ rank, action, target, gain, reason }) => [
      html("span", { class: "rank" }, `${rank}`),
      html(
        "div",
        {},
        html(
          "span",
          { class: "gain", title: "Expected information for its cost" },
          `${number(gain, 2)} bits`,
        ),
        html("strong", {}, `${action} ${target}`),
        note(reason),
      ),
    ],
    2,
  );
  list.classList.add("suggestions");
  return panel("What to try next", [], group.suggestions.length > 0 ? list : note("Nothing to suggest yet."));
}

export function limitsPanel(group: Group): HTMLElement {
  const limits = [...group.caveats, ...group.indistinguishable.map((set) => `Move alike: ${someOf(set)}.`)];
  const content =
    limits.length > 0 ? table([], limits, (limit) => [limit], 4) : note("No such limit was found.");
  return panel("What cannot be identified", [], content);
}
