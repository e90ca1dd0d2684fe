import type { Course } from "../../review/course.ts";
import { isDestructive } from "../../review/losses.ts";
import { allNamed } from "../../review/words.ts";
import type { Rule } from "../rule.ts";

const summaryOf = ({ effects }: Course): string[] =>
  effects.filter(({ listed }) => listed).map(({ manifest, action }) => `${action} ${manifest.key}`);

const syncs = ({ trace }: Course): boolean => trace.operations.some(({ trigger }) => trigger !== "deletion");

export const syncRace: Rule = {
  id: "sync-race",
  severity: "warning",
  summary: "The result depends on which Application sees the commit first",
  reason:
    "Applications poll and sync independently. An object that moves between two is pruned by one or adopted by the other, and a child can sync new files under its old spec.",
  fix: "Split the change in two, so that each part has one outcome. To move an object, first sync `Prune=false` onto it.",
  *check({ merge, otherwise }) {
    if (!otherwise) return;
    const [ours, theirs] = [summaryOf(merge), summaryOf(otherwise)];
    const differing = [
      ...merge.effects.filter(
        ({ manifest, action, listed }) => listed && !theirs.includes(`${action} ${manifest.key}`),
      ),
      ...otherwise.effects.filter(
        ({ manifest, action, listed }) => listed && !ours.includes(`${action} ${manifest.key}`),
      ),
    ];
    const isSame = merge.outcome === otherwise.outcome && syncs(merge) === syncs(otherwise);
    if (isSame && !differing.length) return;
    const destroyed = differing.filter(isDestructive).map(({ manifest }) => manifest);
    const subject = destroyed.length
      ? `${allNamed(destroyed)} may be deleted on the way, or not`
      : differing.length
        ? `What becomes of ${allNamed(differing.map(({ manifest }) => manifest))} can go either way`
        : "Whether and how it syncs can go either way";
    yield {
      resource: differing[0]?.manifest,
      severity: destroyed.length || merge.outcome !== otherwise.outcome ? "warning" : "note",
      title: "Argo CD itself is not repeatable here",
      message: `${subject}: that depends on which Application sees the commit first. The plan shows the likelier course.`,
    };
  },
};
