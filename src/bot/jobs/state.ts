import { z } from "zod";
import { keyOf } from "../../util/hash.ts";
import { type EventOf, placeSchema, type Queued } from "../events.ts";
import type { Pull } from "../forge.ts";
import { acceptanceSchema } from "../review/gate.ts";

/** What we remember of one pull request. Only its own job writes it. */
export const stateSchema = z.object({
  open: z.boolean(),
  head: z.string(),
  target: z.string(),
  /** When `head` took another commit's place; 0 for the first that we saw. */
  headSince: z.number(),
  /** The target's tip at the last plan. */
  base: z.string().optional(),
  /** A plan is owed. */
  due: z.enum(["visibly", "quietly"]).optional(),
  /** How often that plan has been begun. */
  tries: z.number(),
  /** The forge shows the newest review, and the sweep need not come back to it. */
  settled: z.boolean(),
  /** The last plan failed for a reason that may pass. */
  retry: z.boolean().optional(),
  focus: z.string().optional(),
  /** The commit of a fork that a maintainer let through. */
  approved: z.string().optional(),
  /** The last review's open blockers, each with the time since which it has been shown. */
  shown: z.object({ commit: z.string(), blockers: z.record(z.string(), z.number()) }).optional(),
  acceptances: z.array(acceptanceSchema),
  /** The comments whose commands have had their effect. */
  obeyed: z.array(z.number()),
  reportToken: z.string().optional(),
  comment: z.object({ id: z.number().optional(), digest: z.string().optional() }),
  statuses: z.array(
    z.object({
      head: z.string(),
      place: placeSchema,
      open: z.boolean(),
      id: z.number().optional(),
      digest: z.string().optional(),
    }),
  ),
});

export type State = z.infer<typeof stateSchema>;
type Events = Queued<EventOf<"review">>[];

/** A review that differs only in how it names the target's tip is the same review, and is not posted again. */
export function digestOf(text: string, { base = "" }: State): string {
  return keyOf(text.replace(/\b[0-9a-f]{7,}\b/g, (id) => (base.startsWith(id) ? "" : id)));
}

/** The state once it knows the pull request as it is now, and what people have asked for. */
export function advance(previous: State | undefined, pull: Pull, events: Events, now: number): State {
  const { open, head, target } = pull;
  const fresh = { headSince: 0, tries: 0, settled: false, acceptances: [], obeyed: [], comment: {}, statuses: [] };
  const state: State = { ...fresh, ...structuredClone(previous), open, head, target };

  if (previous?.head !== head) {
    const replaces = previous !== undefined || events.some(({ event }) => event.head && event.head !== head);
    state.headSince = replaces ? (events.find(({ event }) => event.head === head)?.at ?? now) : 0;
    state.focus = undefined;
  }
  if (previous?.head !== head || previous.target !== target || !previous.open) {
    state.due = "visibly";
    state.tries = 0;
  }
  for (const { event } of events) {
    if (event.order) obey(state, event.order);
    if (event.again === "visibly") state.comment.digest = undefined;
    if (event.tip && state.base && event.tip !== state.base) state.due ??= "quietly";
    if (event.again && state.due !== "visibly") state.due = event.again;
  }
  if (state.due) state.settled = false;
  return state;
}

function obey(state: State, { comment, by, at, command }: NonNullable<EventOf<"review">["order"]>): void {
  state.focus = command.name === "plan" ? command.focus : undefined;
  // A webhook that comes twice must not approve or accept what has happened in between.
  if (state.obeyed.includes(comment)) return;
  state.obeyed = [...state.obeyed.slice(-499), comment];
  if (at >= state.headSince) state.approved = state.head;
  if (command.name !== "accept" || !state.shown) return;
  const blockers = Object.entries(state.shown.blockers).flatMap(([id, since]) => (since <= at ? [id] : []));
  const unread = state.shown.commit === state.head && at < state.headSince;
  const commit = unread ? "an earlier commit" : state.shown.commit;
  if (blockers.length > 0) state.acceptances.push({ by, reason: command.reason, commit, blockers });
}
