import { useRun } from "../state/run";
import { Panel } from "../ui/controls";
import { LivePredictions } from "./live_predictions";
import { StoredPredictions } from "./stored_predictions";
import { ValidationTables } from "./validation";

export function WhatIfView() {
  const { group, live } = useRun();
  return (
    <div class="stack">
      {live ? <LivePredictions /> : group.what_if && <StoredPredictions whatIf={group.what_if} />}
      {group.validation && (
        <Panel name="validation" title="How far to trust predictions">
          <p>{group.validation.summary}</p>
          <ValidationTables validation={group.validation} />
        </Panel>
      )}
    </div>
  );
}
