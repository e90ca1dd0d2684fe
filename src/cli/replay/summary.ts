import type { Gap } from "../../model/ledger.ts";
import type { Plan, Verdict } from "../../model/plan.ts";
import { list } from "../../model/prose.ts";
import { groupBy } from "../../util/group.ts";
import type { PastChange } from "./history.ts";

/** A part of a change that was not checked. */
export interface ReplayGap {
  what: string;
  /** As in a plan's ledger. `not-planned` where the whole change could not be planned. */
  cause: string;
  reason: string;
  remedy: string;
  /** The configuration key or environment variable that the remedy sets. */
  setting?: string;
  /** Keys for `.syncplan.yaml` that may close it. */
  suggestion?: Gap["suggestion"];
}

export interface ReplayedChange {
  commit: string;
  subject: string;
  /** `none`: it could not be planned at all. */
  verdict: Verdict | "none";
  blocks: boolean;
  applications: number;
  errors: { rule: string; application?: string; message: string }[];
  gaps: ReplayGap[];
}

export interface RemedyCount {
  remedy: string;
  gaps: number;
  /** How many more changes are checked in full once this remedy and those before it are applied. */
  completes: number;
  example: ReplayGap;
}

export interface ReplaySummary {
  schemaVersion: 1;
  changes: ReplayedChange[];
  remedies: RemedyCount[];
}

function gapsOf({ ledger }: Plan): ReplayGap[] {
  return ledger.gaps.map(({ applications, paths, ...gap }) => ({
    what: list(applications.length ? applications.map((id) => id.replace(/^default\//, "")) : paths),
    ...gap,
  }));
}

export function summarizePlan({ commit, subject }: PastChange, plan: Plan, blockIncomplete: boolean): ReplayedChange {
  const errors = [{ name: undefined, findings: plan.findings }, ...plan.applications].flatMap(({ name, findings }) =>
    findings
      .filter(({ severity }) => severity === "error")
      .map(({ rule, message }) => ({ rule, application: name, message })),
  );
  const { verdict } = plan;
  const blocks = verdict === "fail" || (verdict === "incomplete" && blockIncomplete);
  return { commit, subject, verdict, blocks, applications: plan.applications.length, errors, gaps: gapsOf(plan) };
}

export function summarizeFailure({ commit, subject }: PastChange, reason: string): ReplayedChange {
  const gaps = [
    {
      what: "the whole change",
      cause: "not-planned",
      reason,
      remedy: "Mend what keeps the change from being planned.",
    },
  ];
  return { commit, subject, verdict: "none", blocks: true, applications: 0, errors: [], gaps };
}

/** The remedies in the order in which to apply them: each time the one that completes the most changes. */
export function rankRemedies(changes: ReplayedChange[]): RemedyCount[] {
  const gapsByRemedy = groupBy(
    changes.flatMap(({ gaps }) => gaps),
    ({ remedy }) => remedy,
  );
  const needs = changes.map(({ gaps }) => new Set(gaps.map(({ remedy }) => remedy)));
  const left = new Map(gapsByRemedy.map((gaps) => [gaps[0].remedy, gaps]));
  const ranked: RemedyCount[] = [];
  for (;;) {
    const counts = [...left].map(([remedy, gaps]) => ({
      remedy,
      gaps: gaps.length,
      completes: needs.filter((needed) => needed.size === 1 && needed.has(remedy)).length,
      example: gaps[0],
    }));
    const [best] = counts.sort((a, b) => b.completes - a.completes || b.gaps - a.gaps);
    if (!best) return ranked;
    ranked.push(best);
    left.delete(best.remedy);
    for (const needed of needs) needed.delete(best.remedy);
  }
}
