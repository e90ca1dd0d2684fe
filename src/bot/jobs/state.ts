import * as z from "zod";
import { keyOf } from "../../util/hash.ts";
import type { EventOf, Queued } from "../core/events.ts";
import { statusTargetSchema } from "../core/events.ts";
import type { Pull } from "../core/forge.ts";
import { statusSchema } from "../core/forge.ts";
import { acceptanceSchema } from "../review/gate.ts";

/** What we remember of one pull request. Only its own job writes it. */
export const stateSchema = z.object({
  open: z.boolean(),
  head: z.string(),
  target: z.string(),
  /** When `head` took another commit's place; 0 for the first that we saw. */
  headSince: z.number(),
  /** The pushes that we have seen. One has no `by` if its webhook never came. */
  pushes: z.array(z.object({ head: z.string(), by: z.string().optional() })).optional(),
  /** The target's tip at the last plan. */
  base: z.string().optional(),
  /** Set while a new plan is needed. */
  due: z.enum(["visibly", "quietly"]).optional(),
  /** How often that plan has been begun. */
  tries: z.number(),
  /** The forge shows the newest review, and the sweep need not come back to it. */
  settled: z.boolean(),
  /** The last plan failed for a temporary reason, or has a finding that may go away by itself, so each sweep plans again. */
  retry: z.boolean().optional(),
  focus: z.string().optional(),
  /** The commit of a fork that a maintainer let through. */
  approved: z.string().optional(),
  /** The last review's open blockers, each with the time since which it has been shown. */
  shown: z
    .object({ version: acceptanceSchema.shape.version, commit: z.string(), blockers: z.record(z.string(), z.number()) })
    .optional(),
  acceptances: z.array(acceptanceSchema),
  /** The last review that had ids of version 1. It is kept until the acceptances of that version are upgraded. */
  legacyReview: z.object({ head: z.string(), base: z.string().optional(), blockers: z.array(z.string()) }).optional(),
  /** The comments whose commands have had their effect. */
  appliedCommands: z.array(z.number()),
  /** It has been merged, and following its sync has begun. */
  followed: z.boolean().optional(),
  /** The keys of the suggestions that were ever posted. None is posted twice. */
  suggested: z.array(z.string()).optional(),
  reportToken: z.string().optional(),
  comment: z.object({ id: z.number().optional(), digest: z.string().optional() }),
  /** Present while the pull request may have a label of ours. `digest` is set once we know that it is the right one. */
  label: z.object({ digest: z.string().optional() }).optional(),
  /** The statuses that we have posted. An `open` one is pending, or may be. */
  statuses: z.array(
    z.object({
      head: z.string(),
      statusTarget: statusTargetSchema,
      open: z.boolean(),
      id: z.number().optional(),
      digest: z.string().optional(),
    }),
  ),
});

/** What one pull request's review says of its head commit. */
export const verdictSchema = statusSchema.pick({ state: true, title: true, url: true }).extend({ number: z.number() });

export type PullVerdict = z.infer<typeof verdictSchema>;
export type PullState = z.infer<typeof stateSchema>;
type ReviewEvents = Queued<EventOf<"review">>[];
type AuthorizedCommand = NonNullable<EventOf<"review">["authorizedCommand"]>;

const REMEMBERED_COMMANDS = 500;

/** A review that differs only in how it names the target's tip is the same review, and is not posted again. */
export function digestOf(text: string, { base = "" }: PullState): string {
  return keyOf(text.replace(/\b[0-9a-f]{7,}\b/g, (id) => (base.startsWith(id) ? "" : id)));
}

/** The state, updated with the pull request as it is now and with what the events ask for. */
export function advance(previous: PullState | undefined, pull: Pull, events: ReviewEvents, now: number): PullState {
  const { open, head, target } = pull;
  const fresh = {
    headSince: 0,
    tries: 0,
    settled: false,
    acceptances: [],
    appliedCommands: [],
    comment: {},
    statuses: [],
  };
  const state: PullState = { ...fresh, ...structuredClone(previous), open, head, target };

  if (previous?.head !== head) {
    const replaces = previous !== undefined || events.some(({ event }) => event.head && event.head !== head);
    state.headSince = replaces ? (events.find(({ event }) => event.head === head)?.at ?? now) : 0;
    state.focus = undefined;
    if (previous) notePush(state, head, undefined);
  }
  if (previous?.head !== head || previous.target !== target || !previous.open) {
    state.due = "visibly";
    state.tries = 0;
  }
  for (const { event } of events) {
    if (event.head && event.pusher) notePush(state, event.head, event.pusher);
    if (event.authorizedCommand) applyCommand(state, event.authorizedCommand);
    if (event.again === "visibly") state.comment.digest = undefined;
    if (event.repost) for (const status of state.statuses) status.digest = undefined;
    if (event.equivalentTip && event.equivalentTip === state.base && !state.due) state.base = event.tip;
    if (event.tip && state.base && event.tip !== state.base)
      state.due = event.isOutdated ? "visibly" : (state.due ?? "quietly");
    if (event.again && state.due !== "visibly") state.due = event.again;
  }
  if (state.due) state.settled = false;
  return state;
}

function notePush(state: PullState, head: string, by: string | undefined): void {
  const others = (state.pushes ?? []).filter((push) => push.head !== head || (push.by && push.by !== by));
  const isKnown = !by && others.some((push) => push.head === head);
  state.pushes = isKnown ? others : [...others, { head, by }];
}

function applyCommand(state: PullState, { comment, by, at, command, exclusions }: AuthorizedCommand): void {
  state.focus = command.name === "plan" ? command.focus : undefined;
  // A webhook that comes twice must not approve or accept what has happened in between.
  if (state.appliedCommands.includes(comment)) return;
  state.appliedCommands = [...state.appliedCommands, comment].slice(-REMEMBERED_COMMANDS);
  if (at >= state.headSince) state.approved = state.head;
  if (command.name !== "accept" || !state.shown) return;

  const blockers = Object.entries(state.shown.blockers).flatMap(([id, since]) => (since <= at ? [id] : []));
  const precedesHead = state.shown.commit === state.head && at < state.headSince;
  const commit = precedesHead ? "an earlier commit" : state.shown.commit;
  const { version } = state.shown;
  if (blockers.length > 0)
    state.acceptances.push({ version, by, reason: command.reason, commit, blockers, exclusions });
}
