import { useMemo } from "preact/hooks";
import { Chart } from "../figure/chart";
import { ChartGrid } from "../figure/chart_grid";
import { count, matches, number, percent } from "../format";
import { adjust, choose, chosenIndex, openTab, useChoices } from "../state/choices";
import { type Run, useRun } from "../state/run";
import { Button, Menu, NotFound, Panel, useSearch, useToggle } from "../ui/controls";
import { Facts } from "../ui/table";
import type { Response, Responses } from "./model";
import { ResponseMap } from "./response_map";
import { changePlot, doseCaption, dosePlot, halfDoseName } from "./response_plots";
import { ResponseTable } from "./response_table";
import {
  calledAt,
  comparisonName,
  comparisonText,
  effectText,
  halfDoseText,
  inputOf,
  isCalled,
  responseKey,
} from "./words";

function titleOf(run: Run, responses: Responses, row: Response): string {
  const comparison = responses.treatments[row.treatment];
  return comparison ? `${row.species}: ${comparisonName(run, comparison)}` : row.species;
}

function halfDose(run: Run, responses: Responses, row: Response): [string, string] {
  return [halfDoseName(inputOf(responses, row)), halfDoseText(run, responses, row)];
}

function ResponsePanel({
  responses,
  row,
  isChosen,
}: {
  responses: Responses;
  row: Response;
  isChosen: boolean;
}) {
  const run = useRun();
  const comparison = responses.treatments[row.treatment];
  const title = titleOf(run, responses, row);
  return (
    <Panel
      name={isChosen ? "response chosen" : "response"}
      title={row.species}
      tools={<Button action={() => openTab("Curves", { species: row.species })}>Readings</Button>}
    >
      <Facts
        rows={[
          ["treatment", comparison && comparisonText(run, comparison)],
          ["dose", row.dose_response && row.dose !== null && run.doseText(inputOf(responses, row), row.dose)],
          [
            "change",
            isCalled(row)
              ? `${effectText(row, responses)} at ${run.clock.about(row.peak_time, comparison?.start ?? 0)}`
              : "not beyond chance",
          ],
          halfDose(run, responses, row),
        ]}
      />
      <Chart
        title={title}
        plot={changePlot(run, responses, row.curve)}
        caption="Line: the change from the control. Band: its 90% interval."
      />
      {row.dose_response && (
        <Chart title={`${title}, by dose`} plot={dosePlot(run, responses, row)} caption={doseCaption} />
      )}
    </Panel>
  );
}

export function ResponsesView() {
  const run = useRun();
  const choices = useChoices();
  const [differing, differencesBox] = useToggle("differences", "Where this group differs", false);
  const responses = (differing && run.group.differences) || run.group.responses;
  const [search, searchBox] = useSearch(() => rows[0] && choose({ response: responseKey(rows[0]) }));
  const treatment = chosenIndex(choices.get("treatment"), responses?.treatments.length ?? 0, -1);
  const rows = useMemo(
    () =>
      responses?.rows.filter(
        (row) => (treatment < 0 || row.treatment === treatment) && matches(row.species, search),
      ) ?? [],
    [responses, treatment, search],
  );
  if (!responses) return null;

  const chosen = responses.rows.find((row) => responseKey(row) === choices.get("response"));
  const shown = chosen ?? rows[0];
  const dosed = rows.filter((row) => isCalled(row) && row.dose_response);
  const options = [
    "all",
    ...responses.treatments.map((one) => `${comparisonName(run, one)} (${number(one.called)})`),
  ];
  const tools = [
    searchBox,
    options.length > 2 && (
      <Menu
        label="Treatment"
        options={options}
        chosen={treatment + 1}
        choose={(index) => adjust({ treatment: index > 0 ? `${index - 1}` : null })}
      />
    ),
    run.group.differences && differencesBox,
  ];
  const dosePanel = (row: Response) => {
    const [name, value] = halfDose(run, responses, row);
    return {
      title: titleOf(run, responses, row) + (value && `, ${name} ${value}`),
      plot: dosePlot(run, responses, row),
    };
  };
  const shapePanel = ({ label, size, shape }: Responses["clusters"][0]) => ({
    title: `${label} (${number(size)})`,
    plot: changePlot(run, responses, { mean: shape }, "fraction of the peak"),
  });
  return (
    <div class="beside">
      <div>
        <Panel name="responses" tools={tools}>
          {search && rows.length === 0 && <NotFound search={search} among="listed responses" />}
          {rows.some(isCalled) && <ResponseMap responses={responses} rows={rows} />}
          {responses.called === 0 && (
            <p class="empty">Nothing responded at a false discovery rate of {percent(calledAt)}.</p>
          )}
        </Panel>
        {rows.length > 0 && (
          <Panel
            name="response-table"
            title={`${count(responses.called, "response")} among ${count(responses.tested, "test")}`}
          >
            <ResponseTable responses={responses} rows={rows} />
            {responses.rows.length < responses.tested && (
              <p class="note">
                The surest {number(responses.rows.length)} are listed here, and all in the result files.
              </p>
            )}
          </Panel>
        )}
        {dosed.length > 0 && (
          <Panel name="doses">
            <ChartGrid
              title="Dose and response"
              items={dosed}
              panel={dosePanel}
              step={6}
              caption={doseCaption}
            />
          </Panel>
        )}
        {responses.clusters.length > 1 && responses.called >= 3 * responses.clusters.length && (
          <Panel name="shapes">
            <ChartGrid
              title="Shapes of response"
              items={responses.clusters}
              panel={shapePanel}
              caption="The typical shape of each cluster, with its number of responses."
            />
          </Panel>
        )}
      </div>
      <aside>{shown && <ResponsePanel responses={responses} row={shown} isChosen={!!chosen} />}</aside>
    </div>
  );
}
