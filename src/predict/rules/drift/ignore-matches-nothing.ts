import { dump } from "js-yaml";
import type { ApplicationVersion } from "../../../model/inputs/inputs.ts";
import { equal } from "../../../model/json.ts";
import { code, list } from "../../../model/prose.ts";
import type { Rule } from "../../analysis/rule.ts";
import type { RuleContext } from "../../analysis/rule-context.ts";
import { allNamed } from "../../analysis/words.ts";
import { pathsNamedBy, ruleCovers } from "../../argocd/ignore.ts";
import { canHold } from "../../cluster/api/type.ts";

/**
 * Whether the ignore rule serves another Application of the same set, or is not new there. One template serves them
 * all.
 */
function servesSibling({ circle, version, input }: RuleContext, rule: Parameters<typeof ruleCovers>[0]): boolean {
  const { set } = version;
  if (!set) return false;
  const has = (one: ApplicationVersion | undefined): boolean =>
    one?.object.spec.ignoreDifferences.some((other) => equal(rule, other)) ?? false;
  const siblings = circle.applications(
    ({ instance, head }) => instance === input.instance && head?.set?.name === set.name && has(head),
  );
  return siblings.some((sibling) => {
    const render = sibling.head?.renders.head;
    if (has(sibling.base) || render?.status !== "rendered" || render.partial) return true;
    return circle.targetsOf(sibling, "head").some(({ ref }) => ruleCovers(rule, ref));
  });
}

export const ignoreMatchesNothing: Rule = {
  id: "ignore-matches-nothing",
  severity: "warning",
  summary: "A new ignore rule matches nothing",
  reason: "A wrong group, name or path is silently accepted, and the drift that it was meant to hide stays.",
  fix: "Correct the group, kind, name or path in `ignoreDifferences`, or remove the entry. A kind outside the core group needs its `group`.",
  *check(context) {
    const {
      application,
      input: { base },
      head,
      jq,
      after,
      renders,
    } = context;
    if (renders.head?.status !== "rendered" || renders.head.partial) return;
    const old = base?.object.spec.ignoreDifferences ?? [];
    for (const rule of application.spec.ignoreDifferences.filter((one) => !old.some((other) => equal(one, other)))) {
      const covered = head.targets.filter(({ ref }) => ruleCovers(rule, ref));
      const key = JSON.stringify(rule);
      const title = `The ignore rule for ${code(rule.kind)} matches nothing`;
      if (!covered.length) {
        const meant = head.targets.find(({ ref }) => ref.kind.toLowerCase() === rule.kind.toLowerCase());
        if (!meant && servesSibling(context, rule)) continue;
        const { jsonPointers, jqPathExpressions } = rule;
        const selection = Object.entries({ jsonPointers, jqPathExpressions }).filter(([, items]) => items.length);
        const snippet =
          meant &&
          dump({
            ignoreDifferences: [
              { group: meant.ref.group, kind: meant.ref.kind, name: meant.ref.name, ...Object.fromEntries(selection) },
            ],
          }).trimEnd();
        yield {
          key,
          severity: meant || base ? "warning" : "note",
          title,
          message: "No resource of this Application has that group, kind, name and namespace.",
          snippet,
        };
        continue;
      }
      const paths = covered.flatMap((manifest) =>
        pathsNamedBy(rule, manifest.object, jq).map((path) => ({ manifest, path })),
      );
      if (
        rule.managedFieldsManagers.length ||
        paths.some(({ manifest, path }) => canHold(after.typeOf(manifest), path))
      )
        continue;
      yield {
        resource: covered[0],
        key,
        title,
        message: `${allNamed(covered)} has no field at ${list([...rule.jsonPointers, ...rule.jqPathExpressions].map(code))}.`,
      };
    }
  },
};
