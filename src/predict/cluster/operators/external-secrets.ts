import { at, listAt, stringAt } from "../../../model/json.ts";
import type { Manifest } from "../api/manifest.ts";
import type { Kind } from "../kinds/kind.ts";
import type { Operator } from "./operator.ts";
import { OWN_NAME, product, secretMaker } from "./operator.ts";

/** Undefined where the keys come from the store or from a template. */
function keysOf({ object }: Manifest): string[] | undefined {
  if (at(object, "spec", "dataFrom") || at(object, "spec", "target", "template")) return undefined;
  return listAt(object, "spec", "data").flatMap((entry) => stringAt(entry, "secretKey") ?? []);
}

const externalSecret: Kind = {
  groupKind: "external-secrets.io/ExternalSecret",
  creates: (manifest) => product(manifest, "Secret", ["{spec.target.name}", OWN_NAME], keysOf(manifest)),
};

export const externalSecrets: Operator = {
  name: "External Secrets",
  kinds: [externalSecret, secretMaker("kubernetes-client.io/ExternalSecret")],
};
