import type { Cause, Wait } from "../../cluster/readiness.ts";
import type { Manifest } from "../../manifest.ts";
import type { Course } from "../../review/course.ts";
import type { Review } from "../../review/review.ts";
import { command, duration, stepName } from "../../review/words.ts";
import type { Task } from "../../sync/trace.ts";
import { type Observation, obstacles } from "../rule.ts";

export type WaitOf<T extends Cause["type"]> = Wait & { cause: Extract<Cause, { type: T }> };

export function waitsFor<T extends Cause["type"]>(review: Review, ...types: T[]): WaitOf<T>[] {
  return obstacles(review, "wait")
    .map(({ wait }) => wait)
    .filter((wait): wait is WaitOf<T> => types.some((type) => type === wait.cause.type));
}

export function firstTaskOf({ operation }: Course, { key }: Manifest): Task | undefined {
  return operation?.steps.flatMap(({ tasks }) => tasks).find(({ manifest }) => manifest.key === key);
}

function consequence({ merge }: Review, { resource, likely, deadline }: Wait): string {
  const task = firstTaskOf(merge, resource);
  const where = task ? ` in ${stepName(task)}` : "";
  if (merge.operation?.trigger === "deletion")
    return `The Application's deletion ${likely ? "may never end" : "never ends"}.`;
  if (likely) return `If so, the sync ${deadline === undefined ? "hangs" : "stalls and then fails"}${where}.`;
  if (merge.operation?.outcome === "hangs")
    return `The sync hangs${where}, and blocks every later sync until someone terminates it.`;
  const retries = merge.operation?.retries ? ", and so do its retries" : "";
  return deadline
    ? `The sync waits${where} until its deadline of ${duration(deadline)}, then fails${retries}.`
    : `The sync fails${where}${retries}.`;
}

function diagnosis({ application, merge }: Review, { resource: { ref } }: Wait): string[] {
  const { name } = application.metadata;
  const [kubectl, object] = [
    ["kubectl", ...(ref.namespace ? ["-n", ref.namespace] : [])],
    `${ref.kind.toLowerCase()}/${ref.name}`,
  ];
  return [
    command("argocd", "app", "get", name, "--show-operation"),
    command(...kubectl, "describe", object),
    ...(ref.kind === "Job"
      ? [
          `${command(...kubectl, "logs", object, "--all-containers")} > ${command(`${ref.name.replaceAll("/", "-")}.log`)}`,
        ]
      : []),
    ...(merge.operation?.outcome === "hangs" && merge.operation.trigger !== "deletion"
      ? [command("argocd", "app", "terminate-op", name)]
      : []),
  ];
}

/** Adds to the cause of a wait what it does to the sync, and the commands that look into it. */
export function describeWait(review: Review, wait: Wait, cause: Observation): Observation {
  return {
    resource: wait.resource,
    severity: wait.likely ? "warning" : "error",
    commands: wait.likely ? undefined : diagnosis(review, wait),
    ...cause,
    message: `${cause.message} ${consequence(review, wait)}`,
  };
}
