import { at, type JsonObject, listAt, objectAt, type Path, stringAt, stringsIn } from "../../../model/json.ts";
import { addressesIn, mayNameHosts } from "../../../model/kube/hosts.ts";
import { formatPath } from "../../../model/path.ts";
import { uniqueBy } from "../../../util/group.ts";
import type { Manifest } from "../api/manifest.ts";
import type { Link, LinkTarget } from "./link.ts";

/** The kinds that are not searched: a Secret's text must not reach a message, and the others connect to nothing. */
const NO_CLIENT =
  /^(\w*Secret|CustomResourceDefinition|Application(Set)?|AppProject|Certificate|Ingress|\w*Role|\w*Policy)$/;
const NO_ADDRESS = /^(hostname|description|summary|no_proxy)$/i;

/** The port that goes with a host: `DB_PORT` for `DB_HOST`, or `port` for `host`. */
function portBeside(object: JsonObject, path: Path, key: string): number | undefined {
  if (!/host$/i.test(key)) return undefined;
  const wanted = `${key.slice(0, -4)}port`.toLowerCase();
  const settings =
    path.at(-1) === "value"
      ? listAt(object, ...path.slice(0, -2)).map((one) => [at(one, "name"), at(one, "value")])
      : Object.entries(objectAt(object, ...path.slice(0, -1)));
  // A plain `PORT` is the one on which the program itself listens.
  const [, port] = (key !== "HOST" && settings.find(([name]) => String(name).toLowerCase() === wanted)) || [];
  return Number(port) || undefined;
}

/** Links to the Services that a manifest names in variables, arguments, configuration files or fields. */
export function hostLinks(manifest: Manifest): Link[] {
  const { ref, content } = manifest;
  if (NO_CLIENT.test(ref.kind) || !mayNameHosts(content.text())) return [];
  const { object } = manifest;
  const top = manifest.is("/ConfigMap") ? "data" : "spec";
  return [...stringsIn(object[top], [top])].flatMap(([path, text]) => {
    const key = (path.at(-1) === "value" && stringAt(object, ...path.slice(0, -1), "name")) || String(path.at(-1));
    const addresses = NO_ADDRESS.test(key) ? [] : addressesIn(key, text);
    const links = addresses.flatMap(({ name, namespace = ref.namespace, port: own, isClear }): Link[] => {
      const port = own ?? portBeside(object, path, key);
      const target: LinkTarget = { type: "object", ref: { group: "", kind: "Service", namespace, name }, port };
      return namespace ? [{ field: formatPath(path, object), target, isOftenBeyondGit: !isClear }] : [];
    });
    return uniqueBy(links, ({ target }) => JSON.stringify(target));
  });
}
