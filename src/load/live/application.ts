import type { ArgoClient } from "../../io/argocd-api/client.ts";
import {
  applicationPath,
  hasFailed,
  liveNodes,
  objectReply,
  resourcesReply,
  statusSchema,
  treeReply,
} from "../../io/argocd-api/replies.ts";
import { applicationSchema } from "../../model/argocd/application.ts";
import type { Live, LiveNode, LiveOperation } from "../../model/argocd/live.ts";
import { isRunning, whyStuck } from "../../model/argocd/stuck.ts";
import type { JsonObject } from "../../model/json.ts";
import { at, listAt, stringAt } from "../../model/json.ts";
import type { KnownInstance } from "../open/request.ts";

type OperationReply = NonNullable<ReturnType<typeof statusSchema.parse>["operationState"]>;

function operationOf({ syncResult, ...operation }: OperationReply, nodes: LiveNode[], stuckMs: number): LiveOperation {
  const waitedMs = Date.now() - Date.parse(operation.startedAt);
  return {
    ...operation,
    stuck: isRunning(operation) ? whyStuck(operation.message, nodes, waitedMs, stuckMs) : undefined,
    failed: (syncResult?.resources ?? []).filter(hasFailed).map(({ kind, name }) => ({ kind, name })),
  };
}

/** One Application with its status and resources, which the list leaves out. Throws `NotChecked`. */
export async function readApplication(
  client: ArgoClient,
  known: KnownInstance,
  listed: JsonObject,
  signal: AbortSignal,
  stuckMs: number,
): Promise<Live> {
  const metadata = {
    name: stringAt(listed, "metadata", "name") ?? "",
    namespace: stringAt(listed, "metadata", "namespace"),
  };
  const [application, resources, tree] = await Promise.all([
    client.get(applicationPath(metadata), objectReply, signal),
    client.get(applicationPath(metadata, "managed-resources"), resourcesReply, signal),
    client.get(applicationPath(metadata, "resource-tree"), treeReply, signal),
  ]);
  const object = applicationSchema.safeParse(application).data;
  const status = statusSchema.safeParse(application.status).data;
  if (!object || !status) return { checked: false, cause: { kind: "argocd-unreadable-application" } };
  const project = known.projects.find((one) => stringAt(one, "metadata", "name") === object.spec.project);
  const nodes = liveNodes(tree);
  const monitoring = at(project, "spec", "orphanedResources");
  return {
    checked: true,
    object,
    health: status.health?.status ?? "",
    healthSince: status.health?.lastTransitionTime ?? undefined,
    conditions: status.conditions,
    operation: status.operationState && operationOf(status.operationState, nodes, stuckMs),
    resources: resources.items,
    nodes,
    unmanaged:
      monitoring && !listAt(monitoring, "ignore").length
        ? tree.orphanedNodes.map(({ group, kind, namespace, name }) => ({ group, kind, namespace, name }))
        : undefined,
  };
}
