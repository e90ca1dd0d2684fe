import { deletePolicies, isHook, syncPhases } from "../../../model/argocd/hooks.ts";
import { groupKind } from "../../../model/kube/ref.ts";
import { referencesOf } from "../../../model/kube/references.ts";
import { introducing, type Rule } from "../../analysis/rule.ts";
import { allNamed, named } from "../../analysis/words.ts";
import { CLAIM, CRD, DEPLOYMENT, NAMESPACE, STATEFUL_SET } from "../../cluster/api/kind-names.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";

const LONG_LIVED = [CLAIM, NAMESPACE, "/Service", DEPLOYMENT, STATEFUL_SET, "apps/DaemonSet", CRD];
const SMALL = ["/Secret", "/ConfigMap", "/ServiceAccount"];

export const hookRecreatesResource: Rule = {
  id: "hook-recreates-resource",
  severity: "warning",
  summary: "A long-lived resource is a hook",
  reason: "A hook is deleted and created again on every sync, is never pruned, and its changes start no sync.",
  fix: "Make it an ordinary resource in an early wave.",
  *check(context) {
    const isRecreated = ({ annotations }: Manifest): boolean =>
      isHook(annotations) &&
      syncPhases(annotations).length > 0 &&
      deletePolicies(annotations).some((policy) => policy !== "HookFailed");
    for (const resource of introducing(context, isRecreated)) {
      const kind = groupKind(resource.ref);
      const names = (user: Manifest): boolean =>
        user.content.mentions(resource.ref.name) &&
        referencesOf(user.object).some(({ kind, name }) => kind === resource.ref.kind && name === resource.ref.name);
      const users = SMALL.includes(kind)
        ? context.head.targets.filter((user) => !isHook(user.annotations) && names(user))
        : [];
      if (!LONG_LIVED.includes(kind) && !users.length) continue;
      const holdsData = context.merge.lossOf(resource) !== undefined;
      const isDeleted = deletePolicies(resource.annotations).includes("HookSucceeded");
      // Where another hook needs it, being a hook is the cure for their deadlock.
      const isForHook = context.head.targets.some((user) => isHook(user.annotations) && names(user));
      if (SMALL.includes(kind) && isForHook && !isDeleted) continue;
      yield {
        resource,
        severity: holdsData || isDeleted ? "warning" : "note",
        title: `${named(resource)} is ${isDeleted ? "deleted after" : "recreated on"} every sync`,
        message: `It is a hook${users.length ? `, and ${allNamed(users)} depends on it between syncs` : ""}${holdsData ? ". All that it holds goes each time" : ""}.`,
      };
    }
  },
};
