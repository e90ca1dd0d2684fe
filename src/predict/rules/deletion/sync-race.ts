import { isDestructive } from "../../analysis/losses.ts";
import { isSuccessor } from "../../analysis/renaming.ts";
import type { Rule } from "../../analysis/rule.ts";
import type { SyncResult } from "../../analysis/sync-result.ts";
import { needsFrom } from "../../analysis/users.ts";
import { allNamed } from "../../analysis/words.ts";

const summaryOf = ({ effects }: SyncResult): string[] =>
  effects.filter(({ listed }) => listed).map(({ manifest, action }) => `${action} ${manifest.key}`);

const syncs = ({ trace }: SyncResult): boolean => trace.operations.some(({ trigger }) => trigger !== "deletion");

export const syncRace: Rule = {
  id: "sync-race",
  severity: "warning",
  summary: "The result depends on which Application sees the commit first",
  reason:
    "Applications poll and sync independently. An object that moves between two is pruned by one or adopted by the other, and a child can sync new files under its old spec.",
  fix: "Split the change in two, so that each part has one outcome. To move an object, first sync `Prune=false` onto it.",
  *check({ merge, reversedOrder, circle, input, after, users: all }) {
    if (!reversedOrder) return;
    const ours = summaryOf(merge);
    const theirs = summaryOf(reversedOrder);
    const differing = [
      ...merge.effects.filter(
        ({ manifest, action, listed }) => listed && !theirs.includes(`${action} ${manifest.key}`),
      ),
      ...reversedOrder.effects.filter(
        ({ manifest, action, listed }) => listed && !ours.includes(`${action} ${manifest.key}`),
      ),
    ];
    const isSame = merge.outcome === reversedOrder.outcome && syncs(merge) === syncs(reversedOrder);
    if (isSame && !differing.length) return;
    const destroyed = differing.filter(isDestructive).map(({ manifest }) => manifest);
    // The finding on the renaming says so already.
    if (destroyed.length && isSuccessor(circle, input)) return;
    const users = destroyed.flatMap((gone) =>
      all.possibleUsersOf(gone).filter((user) => needsFrom(after, user, gone).length),
    );
    const meanwhile = users.length ? ` While it is gone, no new pod of ${allNamed(users)} can start.` : "";
    const subject = destroyed.length
      ? `${allNamed(destroyed)} may or may not be deleted`
      : differing.length
        ? `What becomes of ${allNamed(differing.map(({ manifest }) => manifest))} is not certain`
        : "Whether and how it syncs is not certain";
    yield {
      resource: differing[0]?.manifest,
      severity: destroyed.length || merge.outcome !== reversedOrder.outcome ? "warning" : "note",
      title: "The result depends on which Application syncs first",
      message: `${subject}: that depends on which Application sees the commit first.${meanwhile} The plan shows the likelier order.`,
    };
  },
};
