import { code, list } from "../../../model/prose.ts";
import { unique } from "../../../util/group.ts";
import { once } from "../../../util/memo.ts";
import type { Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";
import { exposureOf } from "../../cluster/kinds/service.ts";
import { kindOf, ROUTING_KINDS } from "../../cluster/registry.ts";

const hostsOf = (manifest: Manifest): string[] =>
  unique((kindOf(manifest.ref).routes?.(manifest) ?? []).map(({ host }) => host));

export const newlyExposed: Rule = {
  id: "newly-exposed",
  severity: "warning",
  summary: "A Service or a host is newly open to the outside",
  reason: "A type, an annotation or a host is a small line in a diff, and puts a program within reach of others.",
  fix: "If it is meant for the cluster alone, use a `ClusterIP` Service and no route.",
  *check({ changes, before }) {
    const served = once(() =>
      ROUTING_KINDS.flatMap((kind) => before.ofKind(kind)).flatMap(({ stored }) => hostsOf(stored)),
    );
    for (const { before: declared, after: resource } of changes) {
      if (!resource) continue;
      // It may only move here from another Application.
      const old = declared ?? before.get(resource.key)?.stored;
      const way = resource.is("/Service") && !(old && exposureOf(old)) ? exposureOf(resource) : undefined;
      if (way)
        yield {
          resource,
          field: "spec.type",
          title: `${named(resource)} opens to the outside`,
          message: `It gets ${way}, so it can be reached from outside the cluster.`,
        };
      const hosts = hostsOf(resource).filter((host) => !served().includes(host));
      if (hosts.length)
        yield {
          resource,
          title: `${list(hosts.map(code))} opens to the outside`,
          message: `${named(resource)} adds this host, which no route on the cluster had before.`,
        };
    }
  },
};
