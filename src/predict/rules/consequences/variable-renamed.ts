import type { Json } from "../../../model/json.ts";
import { at, listAt, objectAt, stringAt } from "../../../model/json.ts";
import { containersOf } from "../../../model/kube/pods.ts";
import { code, list } from "../../../model/prose.ts";
import { unique } from "../../../util/group.ts";
import { nearest } from "../../../util/nearest.ts";
import type { Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";
import type { ClusterState } from "../../cluster/state/cluster.ts";

/** A container's variables, with those that `envFrom` gives. Each has what it is set to, to compare and never to show. */
function variablesOf(cluster: ClusterState, { ref }: Manifest, container: Json): Map<string, string> {
  const sourced = listAt(container, "envFrom").flatMap((source) => {
    const kind = at(source, "secretRef") ? "Secret" : "ConfigMap";
    const name = stringAt(source, "secretRef", "name") ?? stringAt(source, "configMapRef", "name") ?? "";
    const data = objectAt(cluster.get({ ...ref, group: "", kind, name })?.stored.object, "data");
    return Object.entries(data).map(([key, value]) => [`${stringAt(source, "prefix") ?? ""}${key}`, value] as const);
  });
  const own = listAt(container, "env").map(
    (one) => [stringAt(one, "name") ?? "", at(one, "value") ?? at(one, "valueFrom")] as const,
  );
  return new Map([...sourced, ...own].map(([name, value]) => [name, JSON.stringify(value ?? "")]));
}

/** Values such as `true` or `1` are shared by chance. */
const SHORTEST_TELLING_VALUE = 8;

function renamesBetween(old: Map<string, string>, now: Map<string, string>): string[] {
  const added = [...now.keys()].filter((name) => !old.has(name));
  return [...old].flatMap(([name, value]) => {
    const successor =
      added.find((other) => other.includes(name) || name.includes(other)) ??
      added.find((other) => value.length >= SHORTEST_TELLING_VALUE && now.get(other) === value) ??
      nearest(name, added);
    return successor && !now.has(name) ? `${code(name)} to ${code(successor)}` : [];
  });
}

export const variableRenamed: Rule = {
  id: "variable-renamed",
  severity: "note",
  summary: "A variable gets a new name, and the image stays the same",
  reason: "A program that has not changed most likely still reads the old name.",
  fix: "Check that this image reads the new name, or keep both until it does.",
  *check({ changes, head, before, after }) {
    const sources = changes.filter(({ manifest }) => manifest.is("/ConfigMap") || manifest.is("/Secret"));
    const edited = new Set(changes.map(({ manifest }) => manifest.key));
    const mayChange = ({ key, content }: Manifest): boolean =>
      content.mentions("env") &&
      (edited.has(key) || sources.some(({ manifest }) => content.mentions(manifest.ref.name)));
    for (const resource of head.targets.filter(mayChange)) {
      const olds = containersOf(before.get(resource.key)?.stored.object ?? {});
      const renames = containersOf(resource.object).flatMap((container) => {
        const old = olds.find((one) => ["name", "image"].every((key) => at(one, key) === at(container, key)));
        return old ? renamesBetween(variablesOf(before, resource, old), variablesOf(after, resource, container)) : [];
      });
      if (!renames.length) continue;
      yield {
        resource,
        isUnfolded: true,
        title: "A variable is renamed under the same image",
        message: `${named(resource)} renames ${list(unique(renames))}, and keeps its image, which may still read the old name.`,
        cause: renames.join(),
      };
    }
  },
};
