import { at, objectAt } from "../../../model/json.ts";
import type { Kind } from "../kinds/kind.ts";
import type { Operator } from "./operator.ts";
import { OWN_NAME, product } from "./operator.ts";

const sealedSecret: Kind = {
  groupKind: "bitnami.com/SealedSecret",
  creates(manifest) {
    const spec = at(manifest.object, "spec");
    const keys = Object.keys({ ...objectAt(spec, "encryptedData"), ...objectAt(spec, "template", "data") });
    return product(manifest, "Secret", ["{spec.template.metadata.name}", OWN_NAME], keys);
  },
};

export const sealedSecrets: Operator = { name: "Sealed Secrets", kinds: [sealedSecret] };
