import type { ComponentChild } from "preact";
import { CurvesView } from "../curves/curves_view";
import { isEngine } from "../network/edges";
import { NetworkView } from "../network/network_view";
import { PlateView } from "../plate/plate_view";
import { NextView } from "../predictions/next_view";
import { WhatIfView } from "../predictions/what_if_view";
import { KinasesView } from "../responses/kinases_view";
import { ResponsesView } from "../responses/responses_view";
import type { Run } from "../state/run";
import { CouplingsView } from "./couplings_view";
import { DetailsView } from "./details_view";
import { Overview } from "./overview";
import { SectionView, sectionsOf } from "./section_view";

/** The views that have something to show, by name. */
export function tabsOf(run: Run): Map<string, ComponentChild> {
  const { group, report, live, description } = run;
  const names: string[] = [];
  const all: [string, ComponentChild, unknown][] = [
    ["Overview", <Overview tabs={names} />, true],
    ["Responses", <ResponsesView />, group.responses],
    ["Kinases", <KinasesView />, group.kinases?.length],
    ["Curves", <CurvesView />, live || group.curves.length > 0],
    ["Network", <NetworkView />, isEngine(run) || group.edges.length > 0],
    ["What if", <WhatIfView />, group.what_if || group.validation],
    ["Next plate", <NextView />, group.suggestions.length > 0],
    ...sectionsOf(report).map((name): [string, ComponentChild, boolean] => [
      name,
      <SectionView name={name} />,
      true,
    ]),
    [description?.instrument === "plate_reader" ? "Plate" : "Samples", <PlateView />, run.samples.length > 0],
    ["Couplings", <CouplingsView />, group.couplings.length > 0],
    ["Run details", <DetailsView />, true],
  ];
  const tabs = new Map<string, ComponentChild>();
  for (const [name, view, wanted] of all) if (wanted) tabs.set(tabs.has(name) ? `${name} (2)` : name, view);
  names.push(...tabs.keys());
  return tabs;
}
