import { numberAt, stringAt } from "../../../model/json.ts";
import type { Manifest } from "../api/manifest.ts";
import type { Link } from "../kinds/link.ts";
import { linksAt } from "../kinds/link.ts";
import type { Operator } from "./operator.ts";

function linksTo(manifest: Manifest, list: string, group: string, kind: string): Link[] {
  return linksAt(manifest, `spec.routes.*.${list}.*`, (entry) => {
    const name = stringAt(entry, "name");
    // A name with an `@` belongs to another of Traefik's providers.
    if (!name || name.includes("@") || stringAt(entry, "kind") === "TraefikService") return undefined;
    const port = stringAt(entry, "port") ?? numberAt(entry, "port");
    const ref = { group, kind, namespace: stringAt(entry, "namespace") ?? manifest.ref.namespace, name };
    return { type: "object", ref, port: Number(port) || port };
  });
}

const toServices = (manifest: Manifest): Link[] => linksTo(manifest, "services", "", "Service");

export const traefik: Operator = {
  name: "Traefik",
  kinds: [
    {
      groupKind: "traefik.io/IngressRoute",
      links: (route) => [...toServices(route), ...linksTo(route, "middlewares", "traefik.io", "Middleware")],
    },
    { groupKind: "traefik.io/IngressRouteTCP", links: toServices },
    { groupKind: "traefik.io/IngressRouteUDP", links: toServices },
  ],
};
