// Objects that depend on each other.
import * as m from "../accuracy/random/manifests.ts";
import { edited } from "./change.ts";

export const web = m.deployment("web");
export const custom = (apiVersion, kind, name, spec = {}) => m.object(apiVersion, kind, name, { spec });
export const selecting = (selector, more = {}) =>
  custom("v1", "Service", "web", { selector, ports: [{ name: "http", port: 80 }], ...more });

export const withPod = (spec, container = {}, workload = web) =>
  edited(workload, (copy) => {
    Object.assign(m.podSpec(copy), spec);
    Object.assign(m.podSpec(copy).containers[0], container);
  });

export function routeTo(service, number, { name = "web", path = "/" } = {}) {
  const backend = { service: { name: service, port: { number } } };
  return custom("networking.k8s.io/v1", "Ingress", name, {
    rules: [{ host: "shop.example.com", http: { paths: [{ path, pathType: "Prefix", backend }] } }],
  });
}
