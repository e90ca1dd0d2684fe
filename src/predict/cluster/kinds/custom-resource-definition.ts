import type { JsonObject } from "../../../model/json.ts";
import { at, listAt, stringAt } from "../../../model/json.ts";
import { CRD } from "../api/kind-names.ts";
import type { Manifest } from "../api/manifest.ts";
import type { Violation } from "../validation/violation.ts";
import type { Kind } from "./kind.ts";

/** Old stored versions stay in a CRD's status until someone migrates the objects. */
function* checkStoredVersion(live: JsonObject, next: JsonObject): Generator<Violation> {
  const stored = at(
    listAt(live, "spec", "versions").find((version) => at(version, "storage")),
    "name",
  );
  if (stored && !listAt(next, "spec", "versions").some((version) => at(version, "name") === stored)) {
    yield {
      type: "immutable",
      path: ["spec", "versions"],
      detail: "must keep the version in which objects are stored",
    };
  }
}

/** The `group/Kind` that a CRD defines. */
export function definedKind({ object }: Manifest): string {
  return `${stringAt(object, "spec", "group")}/${stringAt(object, "spec", "names", "kind")}`;
}

export const customResourceDefinition: Kind = {
  groupKind: CRD,
  immutable: () => ["spec.scope", "spec.group", "spec.names.kind", "spec.names.plural"],
  validateUpdate: checkStoredVersion,
  contents: (crd, cluster) => cluster.ofKind(definedKind(crd)),
  destroys: () => "every object of its kind",
};
