import { code } from "../../../model/prose.ts";
import { groupBy, uniqueBy } from "../../../util/group.ts";
import type { Rule } from "../../analysis/rule.ts";
import { isWhollyRendered } from "../../analysis/rule-context.ts";
import { connectionsFrom, type Direction, mayPass, mayResolveNames } from "../../analysis/traffic.ts";
import { allNamed, named } from "../../analysis/words.ts";
import { NETWORK_POLICY } from "../../cluster/api/kind-names.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";
import type { ClusterState } from "../../cluster/state/cluster.ts";
import { isStopped } from "./link.ts";

/** Policies add up, so one of Cilium's or Calico's may allow what Kubernetes' own do not. */
function hasOtherPolicies(cluster: ClusterState, namespace: string): boolean {
  return [namespace, ""]
    .flatMap((name) => cluster.inNamespace(name))
    .some(({ stored }) => stored.ref.kind.endsWith("NetworkPolicy") && !stored.is(NETWORK_POLICY));
}

export const trafficBlocked: Rule = {
  id: "traffic-blocked",
  severity: "warning",
  needsNeighbours: true,
  summary: "A network policy cuts a connection that Git shows",
  reason: "Once a policy selects a pod, all that no policy allows is dropped, DNS included. The pods stay healthy.",
  fix: "Allow that connection in the same change.",
  *check(context) {
    const { changes, merge, before, after, links } = context;
    if (isStopped(merge) || !isWhollyRendered(context)) return;
    const policies = changes.map(({ manifest }) => manifest).filter((one) => one.is(NETWORK_POLICY));
    for (const [resource] of groupBy(policies, ({ ref }) => ref.namespace)) {
      const { namespace } = resource.ref;
      if (!after.facts.isSeen(namespace) || hasOtherPolicies(after, namespace)) continue;
      const inside = after.inNamespace(namespace).map(({ stored }) => stored);
      const callers = inside.flatMap((one) => (one.is("/Service") ? links.after.dependentsOf(one) : []));
      const connections = uniqueBy([...inside, ...callers], ({ key }) => key)
        .flatMap((client) => connectionsFrom(links.after, client))
        .filter(({ client, server }) => before.get(client.key) && before.get(server.key));
      const cutBy = (direction: Direction, side: "client" | "server"): typeof connections =>
        connections.filter(
          (one) =>
            one[side].ref.namespace === namespace && mayPass(before, one, direction) && !mayPass(after, one, direction),
        );
      const cut = [...cutBy("ingress", "server"), ...cutBy("egress", "client")];
      for (const group of groupBy(cut, ({ service }) => service.key)) {
        const { service } = group[0];
        yield {
          resource,
          key: service.key,
          title: `${named(service)} is cut off from a client`,
          message: `${allNamed(group.map(({ client }) => client))} has its address, and the network policies of ${code(namespace)} no longer allow that connection.`,
        };
      }
      const losesDns = (client: Manifest): boolean =>
        client.ref.namespace === namespace && mayResolveNames(before, client) && !mayResolveNames(after, client);
      const deaf = connections.filter((one) => !cut.includes(one) && losesDns(one.client)).map(({ client }) => client);
      if (deaf.length)
        yield {
          resource,
          key: "dns",
          title: `${allNamed(deaf, 1)} can no longer reach DNS`,
          message: `${allNamed(deaf)} finds a Service by its name, and no egress rule in ${code(namespace)} allows port 53.`,
          fix: "Allow egress to the cluster's DNS, on port 53 in UDP and TCP.",
        };
    }
  },
};
