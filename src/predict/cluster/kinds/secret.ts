import { at, stringAt } from "../../../model/json.ts";
import { checkData } from "../validation/data.ts";
import { invalid } from "../validation/violation.ts";
import type { Kind } from "./kind.ts";

const REQUIRED_KEYS: ReadonlyMap<string, string[]> = new Map([
  ["kubernetes.io/tls", ["tls.crt", "tls.key"]],
  ["kubernetes.io/dockerconfigjson", [".dockerconfigjson"]],
  ["kubernetes.io/ssh-auth", ["ssh-privatekey"]],
]);

export const secret: Kind = {
  groupKind: "/Secret",
  *validate(object) {
    yield* checkData(object);
    for (const key of REQUIRED_KEYS.get(stringAt(object, "type") ?? "") ?? []) {
      if (at(object, "data", key) === undefined) yield invalid(["data", key], "is required for this type of Secret");
    }
  },
  immutable: ({ immutable }) => (immutable ? ["type", "immutable", "data"] : ["type"]),
};
