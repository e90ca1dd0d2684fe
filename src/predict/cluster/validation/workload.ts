import type { JsonObject, Path } from "../../../model/json.ts";
import { at, listAt, numberAt, objectAt, stringAt } from "../../../model/json.ts";
import { podSpecPath } from "../../../model/kube/pods.ts";
import { code } from "../../../model/prose.ts";
import { checkLabels, checkMetadata } from "./names.ts";
import { checkPodSpec } from "./pod.ts";
import type { Violation } from "./violation.ts";
import { invalid } from "./violation.ts";

/** Checks the pod template of any workload, and returns the path of its pod spec. */
function* checkTemplate(object: JsonObject): Generator<Violation, Path | undefined> {
  const path = podSpecPath(object);
  if (!path) return undefined;
  yield* checkPodSpec(object, path, listAt(object, "spec", "volumeClaimTemplates"));
  yield* checkMetadata(object, [...path.slice(0, -1), "metadata"]);
  return path;
}

/** For a workload whose pods run to their end. */
export function* checkBatchWorkload(object: JsonObject): Generator<Violation> {
  const path = yield* checkTemplate(object);
  if (path && stringAt(object, ...path, "restartPolicy") === "Always") {
    yield invalid([...path, "restartPolicy"], "must be `Never` or `OnFailure`");
  }
}

/** For a workload that keeps its pods running. */
export function* checkWorkload(object: JsonObject): Generator<Violation> {
  const path = yield* checkTemplate(object);
  if (!path) return;
  if (stringAt(object, ...path, "restartPolicy") !== "Always")
    yield invalid([...path, "restartPolicy"], "must be `Always`");
  if ((numberAt(object, "spec", "replicas") ?? 0) < 0) yield invalid(["spec", "replicas"], "may not be negative");
  yield* checkLabels(object, ["spec", "selector", "matchLabels"]);
  for (const [key, value] of Object.entries(objectAt(object, "spec", "selector", "matchLabels"))) {
    if (at(object, "spec", "template", "metadata", "labels", key) !== value) {
      yield invalid(["spec", "selector"], `does not match the pod template's label ${code(key)}`);
    }
  }
}
