import * as z from "zod";
import { forecastSchema } from "../../follow/forecast.ts";
import { liveFactsSchema } from "../../model/argocd/live.ts";
import type { Plan } from "../../model/plan.ts";
import { code, list } from "../../model/prose.ts";
import { RISK_LEVELS } from "../../model/risk.ts";
import { type ReportOptions, renderReport } from "../../report/index.ts";
import { matchesFocus } from "../../report/outline/names.ts";
import { clip, plain, shortCommit } from "../../report/outline/text.ts";
import { headline } from "../../report/outline/verdict.ts";
import { unique } from "../../util/group.ts";
import { keyOf } from "../../util/hash.ts";
import { statusSchema } from "../core/forge.ts";
import { annotationsOf } from "./annotations.ts";
import type { Acceptance } from "./gate.ts";
import { type Blocker, blockersOf, excludes, type GateRules } from "./gate.ts";
import { suggestionSchema } from "./suggestions.ts";

/** All that is posted about a plan. */
export const reviewSchema = z.object({
  status: statusSchema,
  comment: z.string(),
  /** False when the change affects nothing: no comment is started, though an earlier one is brought up to date. */
  worthComment: z.boolean(),
  /** The ids of the blockers that nobody has accepted. */
  blockers: z.array(z.string()),
  /** What each of those is, for the log. */
  blockerDetails: z
    .array(z.object({ id: z.string(), rule: z.string(), application: z.string(), environment: z.string() }).partial())
    .optional(),
  /** The level to set as a label. Absent where the repository wants none, or there is no plan. */
  riskLabel: z.enum(RISK_LEVELS).optional(),
  /** Absent where there is no plan. */
  forecast: forecastSchema.optional(),
  /** A finding may go away with no new commit, as when an image is pushed. */
  mayResolve: z.boolean().optional(),
  /** The files and folders of the repository that the plan rests on. */
  reads: z.array(z.string()).optional(),
  /** The paths that were read only to learn which versions the earlier environments have. */
  stageReads: z.array(z.string()).optional(),
  liveFacts: liveFactsSchema.optional(),
  /** Some finding may be cured by an edit, which a second run has yet to prove. */
  awaitsFixes: z.boolean().optional(),
  suggestions: z.array(suggestionSchema).optional(),
});

export type PullReview = z.infer<typeof reviewSchema>;

export interface Presentation extends Omit<GateRules, "blockIncomplete"> {
  reportOnly?: boolean;
  /** Whether anyone listens for `/syncplan`. */
  commands: boolean;
  /** Whether `/syncplan revert` opens a revert. */
  canRevert?: boolean;
  /** Prove fixes too, which takes further plans. */
  withFixes?: boolean;
  commentLimit: number;
  reportUrl?: string;
  focus?: string;
}

export interface Presented {
  review: PullReview;
  html?: string;
}

/** What the repository's configuration adds, once the operator's policy has been applied to it. */
export interface Configured {
  blockIncomplete?: boolean;
  riskLabel?: boolean;
  ignoredKeys?: string[];
  /** Sentences on what the change itself does to the configuration. */
  gateChanges?: string[];
  /** Sentences on what else lands with the change. */
  landing?: string[];
}

const SUMMARY_LIMIT = 65_000;

export async function present(plan: Plan, presentation: Presentation, configured: Configured): Promise<Presented> {
  const { reportOnly, commands, commentLimit, focus } = presentation;
  const blockers = blockersOf(plan, { ...presentation, blockIncomplete: configured.blockIncomplete ?? true });
  const standing = blockers.filter(({ accepted }) => !accepted);
  const blocked = standing.length > 0 && !reportOnly;
  const { gateChanges = [] } = configured;
  const worthComment = plan.applications.length > 0 || plan.verdict !== "pass" || gateChanges.length > 0;
  const reportUrl = plan.applications.length > 0 ? presentation.reportUrl : undefined;
  const focused = focus !== undefined && plan.applications.some((each) => matchesFocus(each, focus));

  const waiver = standing.length > 0 ? "report only" : "accepted";
  const options: ReportOptions = {
    waived: blockers.length > 0 && !blocked ? waiver : undefined,
    notices: [
      ...(configured.landing ?? []),
      ...gateChanges,
      ...acceptanceNotices(blockers, presentation.acceptances),
      ...(reportOnly && standing.length > 0 ? ["Report-only mode: this would block the merge."] : []),
      ...(plan.verdict === "incomplete" && blockers.length === 0 ? [NOT_BLOCKING] : []),
      ...policyNotices(configured.ignoredKeys),
      ...(focus === undefined ? [] : [focusNotice(focus, focused)]),
    ],
    acceptedBy: new Map(
      blockers.flatMap(({ finding, accepted }) => (finding && accepted ? [[finding, accepted.by]] : [])),
    ),
    canRevert: presentation.canRevert,
    focus: focused ? focus : undefined,
    rerun: commands
      ? `Comment \`/syncplan\` to run again${blocked ? ACCEPT : ""}`
      : "Run the CI job again to plan again",
    reportUrl,
  };
  const markdown = (limit: number): Promise<string> => renderReport(plan, "markdown", { ...options, limit });
  const comment = await markdown(commentLimit);
  const status = {
    state: blocked ? ("failure" as const) : ("success" as const),
    title: statusTitle([options.waived, headline(plan)].filter(Boolean).join(": ")),
    summary: commentLimit > SUMMARY_LIMIT ? await markdown(SUMMARY_LIMIT) : comment,
    url: reportUrl,
    annotations: worthComment ? annotationsOf(plan) : [],
  };
  return {
    review: {
      status,
      comment,
      worthComment,
      riskLabel: configured.riskLabel ? plan.risk.level : undefined,
      blockers: standing.map(({ id }) => id),
      blockerDetails: standing.map(({ id, rule, application, environment }) => ({
        id,
        rule,
        application,
        environment,
      })),
    },
    html: reportUrl && (await renderReport(plan, "html", options)),
  };
}

const ACCEPT = ", or `/syncplan accept REASON` to merge anyway";
const NOT_BLOCKING = "This repository lets a change through that was not checked (`gate.blockIncomplete`).";

export function statusTitle(prose: string): string {
  return clip(
    plain(prose).replace(/^./, (first) => first.toUpperCase()),
    140,
  );
}

const MOST_ACCEPTANCES = 10;

function acceptanceNotices(blockers: Blocker[], acceptances: readonly Acceptance[]): string[] {
  const isBlocked = blockers.some(({ accepted }) => !accepted);
  // Acceptances that were upgraded from version 1 share one list of ids, so this key shows them all or none.
  const inForce = new Set(blockers.map(({ accepted }) => accepted && keyOf(accepted.blockers, accepted.exclusions)));
  // One of version 1 that could not be upgraded covers nothing. It is shown, so that people know whom to ask again.
  const shown = acceptances.filter(
    ({ version, blockers: ids, exclusions }) => inForce.has(keyOf(ids, exclusions)) || (version === 1 && isBlocked),
  );
  const notices = shown
    .slice(-MOST_ACCEPTANCES)
    .map(({ by, commit, reason }) => `Accepted by ${code(by)} at ${code(shortCommit(commit))}: ${reason}`);
  const refusals = blockers
    .filter(({ accepted }) => !accepted)
    .flatMap((blocker) =>
      acceptances
        .filter(({ blockers: ids }) => ids.includes(blocker.id))
        .flatMap(({ exclusions = [] }) => exclusions.filter((exclusion) => excludes(exclusion, blocker))),
    );
  if (refusals.length > 0) return [...notices, ...unique(refusals.map(({ why }) => why))];
  return shown.length > 0 && isBlocked ? [...notices, "That does not cover what is new since."] : notices;
}

function policyNotices(keys: string[] = []): string[] {
  return keys.length > 0 ? [`The operator's policy does not let \`.syncplan.yaml\` set ${list(keys.map(code))}.`] : [];
}

function focusNotice(focus: string, found: boolean): string {
  if (found) return `Detail is shown for ${code(focus)} alone. The verdict covers the whole change.`;
  return `No affected Application or environment is called ${code(focus)}, so all are shown.`;
}
