import { render } from "preact";
import { Page } from "./page";
import { useChoices } from "./state/choices";
import { ConnectionContext, useLive } from "./state/live";

function Monitor() {
  const [source, connection] = useLive(useChoices().get("run")?.replace(/\D/g, "") ?? "");
  return (
    <ConnectionContext.Provider value={connection}>
      <Page source={source} />
    </ConnectionContext.Provider>
  );
}

const embedded = document.getElementById("report")?.textContent;
const root = document.body.appendChild(Object.assign(document.createElement("div"), { id: "page" }));
render(embedded ? <Page source={{ report: JSON.parse(embedded), live: null }} /> : <Monitor />, root);
