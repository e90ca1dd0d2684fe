import { code } from "../../../model/prose.ts";
import type { Rule } from "../../analysis/rule.ts";

export const syncWindow: Rule = {
  id: "sync-window",
  severity: "warning",
  summary: "A sync window holds the sync",
  reason: "No sync starts while a deny window is active, or while the project has allow windows and none is.",
  fix: "Merge when the window is open.",
  *check({ merge: { trace, trigger }, application }) {
    const project = code(application.spec.project);
    if (trace.idle?.why === "window") {
      const fix = trace.idle.closedWindow.allowsManual
        ? "Sync it by hand: the window allows that."
        : "Change the window, or set `manualSync` on it and sync by hand.";
      yield {
        title: "A sync window blocks the sync",
        message: `A window of project ${project} is closed for days to come, so nothing is deployed, and the sync itself was not checked.`,
        fix,
      };
    } else if (trace.deferred && !(trigger === "manual" && trace.deferred.allowsManual)) {
      const until = trace.deferred.until ? ` until ${trace.deferred.until.slice(0, 16).replace("T", " ")} UTC` : "";
      yield {
        severity: "note",
        title: "A sync window is closed",
        message: `A window of project ${project} holds the sync${until}.`,
      };
    }
  },
};
