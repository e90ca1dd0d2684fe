import type { Json } from "../../../model/json.ts";
import { at, stringAt } from "../../../model/json.ts";
import { formatPath, matchPaths } from "../../../model/path.ts";
import type { Kind } from "./kind.ts";
import { selectorLink } from "./link.ts";

/** A peer's namespace, where its selector names exactly one. */
function namespaceOf(peer: Json | undefined, own: string): string | undefined {
  const selector = at(peer, "namespaceSelector");
  return selector ? stringAt(selector, "matchLabels", "kubernetes.io/metadata.name") : own;
}

export const networkPolicy: Kind = {
  groupKind: "networking.k8s.io/NetworkPolicy",
  links({ object, ref }) {
    const peers = ["spec.ingress.*.from.*", "spec.egress.*.to.*"].flatMap((pattern) => matchPaths(object, pattern));
    return [["spec"], ...peers].flatMap((path) => {
      const namespace = namespaceOf(at(object, ...path), ref.namespace);
      return namespace
        ? selectorLink(formatPath([...path, "podSelector"]), "pods", namespace, at(object, ...path, "podSelector"))
        : [];
    });
  },
};
