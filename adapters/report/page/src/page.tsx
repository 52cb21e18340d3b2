// The frame around the views: the run's name and standing, the menus and the tabs.
import { useContext, useEffect, useMemo } from "preact/hooks";
import { groupBy } from "./lists";
import { chosenIndex, openResults, openTab, useChoices } from "./state/choices";
import { type Connection, ConnectionContext, type Source } from "./state/live";
import { Run, RunContext } from "./state/run";
import { progress, standing } from "./state/status";
import { Menu } from "./ui/controls";
import { tabsOf } from "./views/tabs";

function RunMenu({ runs }: Connection) {
  const key = useChoices().get("run");
  if (runs.length < 2 && key === null) return null;
  const named = groupBy(runs, ({ name }) => name);
  const options = runs.map(
    ({ name, run, phase }) => `${named.get(name)?.length === 1 ? name : run} (${phase})`,
  );
  return (
    <Menu
      label="Run"
      options={["the current one", ...options]}
      chosen={1 + runs.findIndex((one) => one.key === key)}
      choose={(index) => openResults({ run: runs[index - 1]?.key ?? null })}
    />
  );
}

function Waiting({ connection }: { connection: Connection | null }) {
  if (!connection) return <p class="empty">This report holds no results.</p>;
  const { status, address = "the address that the monitor was given" } = connection.state ?? {};
  const hint = !status
    ? `Start kinetrace serve at ${address}.`
    : status.phase === "waiting" && "Start one with kinetrace send, watch or sim.";
  return (
    <div class="waiting">
      <h2>{status && status.phase !== "waiting" ? "Waiting for results" : standing(connection).label}</h2>
      <p class="note">{hint}</p>
    </div>
  );
}

export function Page({ source }: { source: Source }) {
  const connection = useContext(ConnectionContext);
  const choices = useChoices();
  const { title, results } = source.report;
  const groups = results?.groups ?? [];
  const chosenGroup = chosenIndex(choices.get("group"), groups.length);
  const group = groups[chosenGroup];
  // Views are drawn again for new results and choices, but not for each new status.
  const run = useMemo(() => (results && group ? new Run(source, results, group) : null), [source, group]);
  const tabs = useMemo(() => (run ? tabsOf(run) : new Map<string, null>()), [run]);
  const tab = [...tabs.keys()].find((name) => name === choices.get("tab")) ?? "Overview";
  const status = connection && standing(connection);
  useEffect(() => {
    document.title = `${title || "Monitor"} – ${tab} – Kinetrace`;
  }, [title, tab]);
  return (
    <>
      <header>
        <span class="brand">Kinetrace</span>
        <h1>{title}</h1>
        {connection && <RunMenu {...connection} />}
        {groups.length > 1 && (
          <Menu
            label="Group"
            options={groups.map((one) => one.group)}
            chosen={chosenGroup}
            choose={(index) => openResults({ group: `${index}` })}
          />
        )}
        {connection && <span id="progress">{progress(connection, results)}</span>}
        {status && (
          <span id="standing" role="status" class={status.tone}>
            {status.label}
          </span>
        )}
      </header>
      <nav>
        {[...tabs.keys()].map((name) => (
          <button type="button" key={name} aria-current={name === tab} onClick={() => openTab(name)}>
            {name}
          </button>
        ))}
      </nav>
      {status?.problem && (
        <p id="banner" role="alert">
          {status.problem}
        </p>
      )}
      <main key={JSON.stringify([source.live?.run, chosenGroup, tab])}>
        {run ? (
          <RunContext.Provider value={run}>{tabs.get(tab)}</RunContext.Provider>
        ) : (
          <Waiting connection={connection} />
        )}
      </main>
    </>
  );
}
