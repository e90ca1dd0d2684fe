import { at, listAt, stringAt } from "../../../model/json.ts";
import type { Manifest } from "../api/manifest.ts";
import type { Kind } from "../kinds/kind.ts";
import type { Link } from "../kinds/link.ts";
import { selectorLink } from "../kinds/link.ts";
import type { Operator } from "./operator.ts";

function monitor(kind: string, type: "pods" | "services", endpoints: string): Kind {
  function links({ object, ref }: Manifest): Link[] {
    const spec = at(object, "spec");
    if (at(spec, "namespaceSelector", "any")) return [];
    const [namespace = ref.namespace, ...others] = listAt(spec, "namespaceSelector", "matchNames").map(String);
    if (others.length) return [];
    const toPorts = listAt(spec, endpoints).flatMap((endpoint, index) => {
      const port = stringAt(endpoint, "port");
      return port ? selectorLink(`spec.${endpoints}[${index}].port`, type, namespace, at(spec, "selector"), port) : [];
    });
    return [...selectorLink("spec.selector", type, namespace, at(spec, "selector")), ...toPorts];
  }
  return { groupKind: `monitoring.coreos.com/${kind}`, links };
}

export const prometheus: Operator = {
  name: "Prometheus Operator",
  kinds: [monitor("ServiceMonitor", "services", "endpoints"), monitor("PodMonitor", "pods", "podMetricsEndpoints")],
};
