import { refKey } from "../../../model/kube/ref.ts";
import { type Observation, obstacles } from "../../analysis/rule.ts";
import type { RuleContext } from "../../analysis/rule-context.ts";
import type { SyncResult } from "../../analysis/sync-result.ts";
import { command, duration, stepName } from "../../analysis/words.ts";
import type { Task } from "../../argocd/trace.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";
import type { Wait, WaitCause } from "../../cluster/state/wait.ts";

export type WaitOf<T extends WaitCause["type"]> = Wait & { cause: Extract<WaitCause, { type: T }> };

export function waitsFor<T extends WaitCause["type"]>(context: RuleContext, ...types: T[]): WaitOf<T>[] {
  return obstacles(context, "wait")
    .map(({ wait }) => wait)
    .filter((wait): wait is WaitOf<T> => types.some((type) => type === wait.cause.type));
}

export function firstTaskOf({ operation }: SyncResult, { key }: Manifest): Task | undefined {
  return operation?.steps.flatMap(({ tasks }) => tasks).find(({ manifest }) => manifest.key === key);
}

function consequence({ merge, settings }: RuleContext, { resource, likely, deadline }: Wait): string {
  const task = firstTaskOf(merge, resource);
  const where = task ? ` in ${stepName(task)}` : "";
  if (merge.operation?.trigger === "deletion")
    return `The Application's deletion ${likely ? "may never end" : "never ends"}.`;
  if (likely) return `If so, the sync ${deadline === undefined ? "hangs" : "stalls and then fails"}${where}.`;
  const timeout = settings.syncTimeoutSeconds;
  const end = timeout ? `Argo CD ends it, after ${duration(timeout)}` : "someone terminates it";
  if (merge.operation?.outcome === "hangs") return `The sync hangs${where}, and blocks every later sync until ${end}.`;
  const retries = merge.operation?.retries ? ", and so do its retries" : "";
  return deadline
    ? `The sync waits${where} until its deadline of ${duration(deadline)}, then fails${retries}.`
    : `The sync fails${where}${retries}.`;
}

function diagnosis({ application, merge }: RuleContext, { resource: { ref } }: Wait): string[] {
  const { name } = application.metadata;
  const kubectl = ["kubectl", ...(ref.namespace ? ["-n", ref.namespace] : [])];
  const object = `${ref.kind.toLowerCase()}/${ref.name}`;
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
export function describeWait(context: RuleContext, wait: Wait, cause: Observation): Observation {
  return {
    resource: wait.resource,
    key: "target" in wait.cause ? refKey(wait.cause.target) : wait.cause.type,
    severity: wait.likely ? "warning" : "error",
    commands: wait.likely ? undefined : diagnosis(context, wait),
    ...cause,
    message: `${cause.message} ${consequence(context, wait)}`,
  };
}
