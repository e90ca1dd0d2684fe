import { at, objectAt } from "../../../model/json.ts";
import { SEALED_SECRET } from "../api/kind-names.ts";
import type { Kind } from "../kinds/kind.ts";
import type { Operator } from "./operator.ts";
import { OWN_NAME, product } from "./operator.ts";

const sealedSecret: Kind = {
  groupKind: SEALED_SECRET,
  creates(manifest) {
    const spec = at(manifest.object, "spec");
    const keys = Object.keys({ ...objectAt(spec, "encryptedData"), ...objectAt(spec, "template", "data") });
    const isPatch = JSON.stringify(manifest.object).includes('"sealedsecrets.bitnami.com/patch":"true"');
    // The controller overrides a name in the template.
    return product(manifest, "Secret", [OWN_NAME], isPatch ? undefined : keys);
  },
};

export const sealedSecrets: Operator = { name: "Sealed Secrets", kinds: [sealedSecret] };
