import * as z from "zod";
import type { Queued } from "../core/events.ts";
import { queuedSchema } from "../core/events.ts";
import type { PullState } from "./state.ts";
import { stateSchema } from "./state.ts";

// What earlier releases stored, as schemas whose output has today's shape.

const queuedV1 = z
  .looseObject({ version: z.literal(1), event: z.looseObject({}) })
  .transform(({ event: { place, order, ...event }, ...rest }): unknown => ({
    ...rest,
    version: 2,
    event: { ...event, statusTarget: place, authorizedCommand: order },
  }));

/** Reads a queued message of any version. */
export function readQueued(message: string): Queued {
  const stored: unknown = JSON.parse(message);
  return queuedSchema.parse(queuedV1.safeParse(stored).data ?? stored);
}

export const stateV1 = z
  .looseObject({
    base: z.string().optional(),
    shown: z.object({ commit: z.string(), blockers: z.record(z.string(), z.number()) }).optional(),
    acceptances: z.array(z.looseObject({})),
    statuses: z.array(z.looseObject({})),
  })
  .transform(({ base, shown, acceptances, statuses, obeyed, ...rest }): unknown => ({
    ...rest,
    base,
    shown: shown && { ...shown, version: 1 },
    acceptances: acceptances.map((acceptance) => ({ ...acceptance, version: 1 })),
    legacyReview: shown && { head: shown.commit, base, blockers: Object.keys(shown.blockers) },
    appliedCommands: obeyed,
    statuses: statuses.map(({ place, ...status }) => ({ ...status, statusTarget: place })),
  }))
  .pipe(stateSchema);

/** The ids of the blockers that a plan of these two commits has today, if they can be planned. */
type BlockersAt = (commits: { head: string; base: string }) => Promise<string[] | undefined>;

/**
 * Gives acceptances of version 1 today's ids. Theirs were hashes of a wording that is gone, so the two commits of the
 * last review are planned again. If that review had nothing left unaccepted, and the new plan has no more blockers
 * than were accepted, they are the same ones. Otherwise nobody can tell which were meant, and none is covered.
 */
export async function upgradeAcceptances(
  state: PullState,
  lastComment: string | undefined,
  blockersAt: BlockersAt,
): Promise<void> {
  const { legacyReview } = state;
  if (!legacyReview) return;
  // Version 1 forgot the target's tip while a plan ran. Its comment still has it, in the revert command.
  const base = legacyReview.base ?? /^git revert --no-edit --no-merges (\w{12})\.\./m.exec(lastComment ?? "")?.[1];
  const legacy = state.acceptances.filter(({ version }) => version === 1);
  const accepted = new Set(legacy.flatMap(({ blockers }) => blockers));
  if (base && legacy.length > 0 && legacyReview.blockers.every((id) => accepted.has(id))) {
    const blockers = await blockersAt({ head: legacyReview.head, base });
    if (!blockers) return;
    if (blockers.length <= accepted.size) for (const each of legacy) Object.assign(each, { version: 2, blockers });
  }
  state.legacyReview = undefined;
}
