import { stringAt, stringsIn } from "../../../model/json.ts";
import { addressesIn, mayNameHosts } from "../../../model/kube/hosts.ts";
import { formatPath } from "../../../model/path.ts";
import { uniqueBy } from "../../../util/group.ts";
import type { Manifest } from "../api/manifest.ts";
import type { Link, LinkTarget } from "./link.ts";

/** The kinds that are not searched: a Secret's text must not reach a message, and the others connect to nothing. */
const NO_CLIENT =
  /^(\w*Secret|CustomResourceDefinition|Application(Set)?|AppProject|Certificate|Ingress|\w*Role|\w*Policy)$/;
const NO_ADDRESS = /^(hostname|description|summary|no_proxy)$/i;

/** Links to the Services that a manifest names in variables, arguments, configuration files or fields. */
export function hostLinks(manifest: Manifest): Link[] {
  const { ref, content } = manifest;
  if (NO_CLIENT.test(ref.kind) || !mayNameHosts(content.text())) return [];
  const { object } = manifest;
  const top = manifest.is("/ConfigMap") ? "data" : "spec";
  return [...stringsIn(object[top], [top])].flatMap(([path, text]) => {
    const key = (path.at(-1) === "value" && stringAt(object, ...path.slice(0, -1), "name")) || String(path.at(-1));
    const addresses = NO_ADDRESS.test(key) ? [] : addressesIn(key, text);
    const links = addresses.flatMap(({ name, namespace = ref.namespace, port, isClear }): Link[] => {
      const target: LinkTarget = { type: "object", ref: { group: "", kind: "Service", namespace, name }, port };
      return namespace ? [{ field: formatPath(path, object), target, isOftenBeyondGit: !isClear }] : [];
    });
    return uniqueBy(links, ({ target }) => JSON.stringify(target));
  });
}
