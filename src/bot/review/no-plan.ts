import type { Plan } from "../../model/plan.ts";
import { type Presentation, type Presented, present } from "./present.ts";

/** Why there is no plan. */
export interface NoPlanReason {
  title: string;
  message: string;
  fix: string;
  /** A tool's own words. */
  snippet?: string;
}

export const noPlanReasons = {
  fork: {
    title: "a fork waits for a maintainer",
    message: "This change comes from a fork, so nothing in it has been rendered.",
    fix: "Someone with write access reads the change and comments `/syncplan`. That holds for this commit alone.",
  },
  unusable: (snippet) => ({
    title: "this change cannot be planned",
    message: "syncplan stopped before it had a plan, for the reason below.",
    fix: "Correct what the message below names, then plan again.",
    snippet,
  }),
  timeout: (seconds) => ({
    title: "the plan timed out",
    message: `Planning was stopped after ${seconds} seconds.`,
    fix: "Plan again: what was rendered is cached. The operator can raise `SYNCPLAN_PLAN_SECONDS`.",
  }),
  fetch: (snippet) => ({
    title: "the repository could not be fetched",
    message: "Git failed on every try.",
    fix: "Check that syncplan may read the repository. It tries again by itself.",
    snippet,
  }),
  machine: (snippet) => ({
    title: "syncplan's machine has a fault",
    message: "That says nothing about this change.",
    fix: "Tell whoever runs syncplan. It tries again by itself.",
    snippet,
  }),
  crash: {
    title: "syncplan failed",
    message: "Planning ended with an internal error, which is in syncplan's log.",
    fix: "Plan again. If it fails again, tell whoever runs syncplan.",
  },
} satisfies Record<string, NoPlanReason | ((detail: string) => NoPlanReason)>;

/** It blocks whatever `gate.blockIncomplete` says: the configuration may be the very thing that could not be read. */
export function presentNoPlan(
  reason: NoPlanReason,
  change: { head: string; target: string },
  presentation: Presentation,
): Promise<Presented> {
  const { title } = reason;
  const id = `${title}@${presentation.commit}`;
  const plan: Plan = {
    schemaVersion: 1,
    verdict: "fail",
    risk: { level: "high", reasons: ["it was not planned"] },
    targetBranch: change.target,
    commits: { base: "", head: change.head },
    applications: [],
    findings: [
      {
        ...reason,
        title: `Not checked: ${title}`,
        rule: "not-checked",
        traits: ["unseen"],
        severity: "error",
        cause: title,
        id,
      },
    ],
    assumptions: [],
    silenced: [],
    incomplete: true,
    ledger: {
      paths: [],
      applications: [],
      gaps: [{ cause: "no-plan", reason: reason.message, remedy: reason.fix, applications: [], paths: [] }],
    },
  };
  return present(plan, { ...presentation, focus: undefined }, { blockIncomplete: true });
}
