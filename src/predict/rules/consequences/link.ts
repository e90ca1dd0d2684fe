import type { Selector } from "../../../model/argocd/application-set.ts";
import { code } from "../../../model/prose.ts";
import { keyOf } from "../../../util/hash.ts";
import type { BrokenLink } from "../../analysis/broken-links.ts";
import type { Observation } from "../../analysis/rule.ts";
import type { RuleContext } from "../../analysis/rule-context.ts";
import type { SyncResult } from "../../analysis/sync-result.ts";
import { allNamed, named } from "../../analysis/words.ts";
import { namespaceOfTarget } from "../../cluster/kinds/link.ts";
import { kindOf } from "../../cluster/registry.ts";

function selectorText({ matchLabels, matchExpressions }: Selector): string {
  const labels = Object.entries(matchLabels).map(([key, value]) => `${key}=${value}`);
  return code(
    [
      ...labels,
      ...matchExpressions.map(({ key, operator, values }) => `${key} ${operator} ${values.join(",")}`.trim()),
    ].join(", "),
  );
}

function faultOf({ from, target, state, found, refusal }: BrokenLink): { headline: string; detail: string } {
  const namespace = namespaceOfTarget(target);
  const where = namespace && namespace !== from.ref.namespace ? ` in the namespace ${code(namespace)}` : "";
  if (state === "refused")
    return {
      headline: `cannot use ${allNamed(found, 1)}`,
      detail: `leads to ${allNamed(found)}${where}, but ${refusal}`,
    };
  if (state === "no-port") {
    const port = `${found[0]?.ref.kind === "Gateway" ? "listener" : "port"} ${code(target.port ?? "")}`;
    return { headline: `uses a missing ${port}`, detail: `needs the ${port}, which ${allNamed(found)} does not have` };
  }
  if (target.type === "object")
    return {
      headline: `points to a missing ${target.ref.kind}`,
      detail: `names ${named(target)}${where}, which is not there`,
    };
  const noun = target.type === "pods" ? "pod" : "Service";
  return {
    headline: `selects no ${noun}`,
    detail: `is ${selectorText(target.selector)}, which no ${noun}${where} has`,
  };
}

/** Says what a link lacks. `moment` starts the sentence, such as "After the sync". */
export function describeLink({ circle, id }: RuleContext, link: BrokenLink, moment: string): Observation {
  const { from, field, formerly, hint = "", target, state } = link;
  const { headline, detail } = faultOf(link);
  const owner = from.tracking?.application === id ? undefined : circle.application(from.tracking?.application ?? "");
  const subject = `${named(from)}${owner ? ` in ${code(owner.name)}` : ""}`;
  const traffic =
    (from.is("/Service") || kindOf(from.ref).routes) && !link.isOftenBeyondGit && field.startsWith("spec")
      ? " Its traffic goes nowhere."
      : "";
  return {
    resource: from,
    field,
    // One file can name several hosts.
    key: from.is("/ConfigMap") ? keyOf(target) : undefined,
    title: `${named(from)} ${headline}`,
    message: `${moment}, ${code(field)} of ${subject} ${detail}.${formerly.length && state !== "refused" ? ` Before, it found ${allNamed(formerly)}.` : ""}${traffic}${hint}`,
  };
}

export function isStopped({ operation }: SyncResult): boolean {
  return operation !== undefined && operation.outcome !== "succeeds";
}
