import type { JsonObject } from "../../../model/json.ts";
import { at, stringAt } from "../../../model/json.ts";
import { matchPaths } from "../../../model/path.ts";
import { checkFormat, HOST } from "../validation/names.ts";
import type { Violation } from "../validation/violation.ts";
import { invalid } from "../validation/violation.ts";
import type { Kind } from "./kind.ts";

function* checkIngress(object: JsonObject): Generator<Violation> {
  if (!at(object, "spec", "defaultBackend") && !at(object, "spec", "rules"))
    yield invalid(["spec"], "needs `rules` or a `defaultBackend`");
  for (const path of [...matchPaths(object, "spec.rules.*.host"), ...matchPaths(object, "spec.tls.*.hosts.*")]) {
    yield* checkFormat(at(object, ...path), HOST, path);
  }
  for (const path of matchPaths(object, "spec.rules.*.http.paths.*")) {
    const route = stringAt(object, ...path, "path") ?? "";
    const mayBeEmpty = stringAt(object, ...path, "pathType") === "ImplementationSpecific";
    if (!route.startsWith("/") && !(mayBeEmpty && !route)) yield invalid([...path, "path"], "must start with `/`");
    const port = at(object, ...path, "backend", "service", "port");
    if (at(port, "name") && at(port, "number"))
      yield invalid([...path, "backend", "service", "port"], "has both a name and a number");
  }
}

export const ingress: Kind = { groupKind: "networking.k8s.io/Ingress", validate: checkIngress };
