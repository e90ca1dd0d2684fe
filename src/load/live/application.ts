import type { ArgoClient } from "../../io/argocd-api/client.ts";
import { applicationPath, liveNodes, resourcesReply, statusSchema, treeReply } from "../../io/argocd-api/replies.ts";
import { applicationSchema } from "../../model/argocd/application.ts";
import type { Live } from "../../model/argocd/live.ts";
import type { JsonObject } from "../../model/json.ts";
import { at, listAt, stringAt } from "../../model/json.ts";
import type { KnownInstance } from "../open/request.ts";

/** One Application with its resources. Throws `NotChecked`. */
export async function readApplication(
  client: ArgoClient,
  known: KnownInstance,
  application: JsonObject,
  signal: AbortSignal,
): Promise<Live> {
  const object = applicationSchema.safeParse(application).data;
  const status = statusSchema.safeParse(application.status).data;
  if (!object || !status) return { checked: false, cause: { kind: "argocd-unreadable-application" } };
  const [resources, tree] = await Promise.all([
    client.get(applicationPath(object.metadata, "managed-resources"), resourcesReply, signal),
    client.get(applicationPath(object.metadata, "resource-tree"), treeReply, signal),
  ]);
  const project = known.projects.find((one) => stringAt(one, "metadata", "name") === object.spec.project);
  const monitoring = at(project, "spec", "orphanedResources");
  return {
    checked: true,
    object,
    health: status.health?.status ?? "",
    conditions: status.conditions,
    operation: status.operationState,
    resources: resources.items.map(({ liveState, targetState, ...ref }) => ({
      ref,
      live: liveState,
      target: targetState,
    })),
    nodes: liveNodes(tree),
    unmanaged:
      monitoring && !listAt(monitoring, "ignore").length
        ? tree.orphanedNodes.map(({ group, kind, namespace, name }) => ({ group, kind, namespace, name }))
        : undefined,
  };
}
