import type { JsonObject } from "../../../model/json.ts";
import { at, listAt, stringAt } from "../../../model/json.ts";
import { code } from "../../../model/prose.ts";
import { CRD } from "../api/kind-names.ts";
import type { Manifest } from "../api/manifest.ts";
import type { Violation } from "../validation/violation.ts";
import { invalid } from "../validation/violation.ts";
import type { Kind } from "./kind.ts";

function* checkDefinition(object: JsonObject): Generator<Violation> {
  const name = `${stringAt(object, "spec", "names", "plural")}.${stringAt(object, "spec", "group")}`;
  if (stringAt(object, "metadata", "name") !== name) yield invalid(["metadata", "name"], `must be ${code(name)}`);
  if (listAt(object, "spec", "versions").filter((version) => at(version, "storage")).length !== 1) {
    yield invalid(["spec", "versions"], "must have exactly one storage version");
  }
}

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
  validate: checkDefinition,
  immutable: () => ["spec.scope", "spec.names.kind"],
  validateUpdate: checkStoredVersion,
  contents: (crd, cluster) => cluster.ofKind(definedKind(crd)),
  destroys: () => "every object of its kind",
};
