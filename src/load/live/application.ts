import type { ArgoClient } from "../../io/argocd-api/client.ts";
import {
  applicationPath,
  liveNodes,
  objectReply,
  resourcesReply,
  statusSchema,
  treeReply,
} from "../../io/argocd-api/replies.ts";
import { applicationSchema } from "../../model/argocd/application.ts";
import type { Live } from "../../model/argocd/live.ts";
import type { JsonObject } from "../../model/json.ts";
import { at, listAt, stringAt } from "../../model/json.ts";
import type { KnownInstance } from "../open/request.ts";

/** One Application with its status and resources, which the list leaves out. Throws `NotChecked`. */
export async function readApplication(
  client: ArgoClient,
  known: KnownInstance,
  listed: JsonObject,
  signal: AbortSignal,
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
