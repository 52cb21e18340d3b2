// How the run stands, in words.
import { age, count } from "../format";
import type { Results } from "../model";
import type { Connection } from "./live";

/** The engine sends its status every second. */
const engineLostAfterS = 4;

export interface Standing {
  tone: "live" | "quiet" | "trouble";
  label: string;
  /** For a banner; empty if all is well. */
  problem: string;
}

export function standing({ state: live, monitorLost }: Connection): Standing {
  const trouble = (label: string, problem: string): Standing => ({ tone: "trouble", label, problem });
  const quiet = (label: string): Standing => ({ tone: "quiet", label, problem: "" });
  const kept = "What you see may be out of date; the page reconnects by itself.";
  if (monitorLost) return trouble("Monitor unreachable", `kinetrace monitor does not answer. ${kept}`);
  if (!live?.status) return quiet("Waiting for the engine");
  const { phase, problem, sources } = live.status;
  if (live.engine_silent_s > engineLostAfterS) {
    if (phase === "ended") return quiet("Run ended");
    return trouble(
      "Engine unreachable",
      `The engine has been silent for ${age(live.engine_silent_s)}. ${kept}`,
    );
  }
  if (problem) return trouble("Engine problem", problem);
  if (phase !== "running") {
    return quiet({ waiting: "Waiting for a run", finishing: "Finishing", ended: "Run ended" }[phase]);
  }
  const stale = sources.filter((source) => source.stale);
  // A source such as `mark` sends one event and leaves, so one that is still heard keeps the run live.
  if (stale.length > 0 && stale.length === sources.length) {
    const silence = Math.min(...stale.map((source) => source.silent_s));
    return trouble(
      "Source stale",
      `No source has been heard for ${age(silence)}. Check the instrument's computer.`,
    );
  }
  return { tone: "live", label: "Live", problem: "" };
}

/** How fresh the readings and results are. */
export function progress({ state }: Connection, results: Results | null): string {
  const facts = [];
  const rounds = Math.max(state?.status?.frames ?? 0, results?.frames ?? 0);
  if (rounds > 0) facts.push(count(rounds, "read"));
  if (results?.provisional) facts.push("working in a correction");
  else if (results?.tempo === "step") facts.push("quick estimate");
  else if (results && results.frames < rounds) facts.push(`results as of read ${results.frames}`);
  const frameAge = state?.status?.frame_age_s ?? null;
  if (state && frameAge !== null) facts.push(`last read ${age(frameAge + state.engine_silent_s)} ago`);
  return facts.join(" · ");
}
