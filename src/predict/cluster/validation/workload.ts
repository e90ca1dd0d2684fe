import { CronExpressionParser } from "cron-parser";
import { at, type JsonObject, listAt, numberAt, objectAt, stringAt } from "../../../model/json.ts";
import { podSpecPath } from "../../../model/kube/pods.ts";
import { code } from "../../../model/prose.ts";
import { invalid, type Violation } from "../violation.ts";
import { checkLabels, checkMetadata } from "./names.ts";
import { checkPodSpec } from "./pod.ts";

function isSchedule(schedule: string): boolean {
  if (/^(@|TZ=|CRON_TZ=)/.test(schedule)) return true;
  try {
    CronExpressionParser.parse(schedule);
    return schedule.trim().split(/\s+/).length === 5;
  } catch (error) {
    // The parser also rejects days that never come and repeated values, which Kubernetes takes.
    return /day of month|duplicate/i.test(String(error));
  }
}

function* checkStrategy(spec: JsonObject): Generator<Violation> {
  const rolling = at(spec, "strategy", "rollingUpdate");
  if (rolling && stringAt(spec, "strategy", "type") === "Recreate") {
    yield invalid(["spec", "strategy", "rollingUpdate"], "may not be set when the strategy is `Recreate`");
  }
  if (rolling && ["maxSurge", "maxUnavailable"].every((key) => /^0%?$/.test(String(at(rolling, key))))) {
    yield invalid(["spec", "strategy", "rollingUpdate", "maxUnavailable"], "may not be 0 when `maxSurge` is 0");
  }
  const deadline = numberAt(spec, "progressDeadlineSeconds");
  if (deadline !== undefined && deadline <= (numberAt(spec, "minReadySeconds") ?? 0)) {
    yield invalid(["spec", "progressDeadlineSeconds"], "must be greater than `minReadySeconds`");
  }
}

export function* checkWorkload(object: JsonObject): Generator<Violation> {
  const [kind, spec, path] = [stringAt(object, "kind"), objectAt(object, "spec"), podSpecPath(object)];
  if (!path) return;
  yield* checkPodSpec(object, path, listAt(spec, "volumeClaimTemplates"));
  if (kind === "Pod") return;
  const metadata = [...path.slice(0, -1), "metadata"];
  yield* checkMetadata(object, metadata);

  const restarts = stringAt(object, ...path, "restartPolicy") === "Always";
  if (kind === "Job" || kind === "CronJob") {
    if (restarts) yield invalid([...path, "restartPolicy"], "must be `Never` or `OnFailure`");
    const schedule = stringAt(spec, "schedule");
    if (schedule && !isSchedule(schedule)) yield invalid(["spec", "schedule"], "is not a cron schedule of five fields");
    return;
  }
  if (!restarts) yield invalid([...path, "restartPolicy"], "must be `Always`");
  if ((numberAt(spec, "replicas") ?? 0) < 0) yield invalid(["spec", "replicas"], "may not be negative");
  yield* checkLabels(object, ["spec", "selector", "matchLabels"]);
  for (const [key, value] of Object.entries(objectAt(spec, "selector", "matchLabels"))) {
    if (at(object, ...metadata, "labels", key) !== value) {
      yield invalid(["spec", "selector"], `does not match the pod template's label ${code(key)}`);
    }
  }
  yield* checkStrategy(spec);
  if (
    at(spec, "updateStrategy", "rollingUpdate") &&
    kind === "StatefulSet" &&
    stringAt(spec, "updateStrategy", "type") === "OnDelete"
  ) {
    yield invalid(["spec", "updateStrategy", "rollingUpdate"], "may not be set when the strategy is `OnDelete`");
  }
}
