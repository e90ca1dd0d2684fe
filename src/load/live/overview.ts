import type { ArgoClient } from "../../io/argocd-api/client.ts";
import { applicationsReply, clustersReply, objectsReply } from "../../io/argocd-api/replies.ts";
import { NotChecked } from "../../io/errors.ts";
import type { KnownInstance } from "../open/request.ts";

/** What one Argo CD holds, or why it could not be asked. */
export type Overview = { client: ArgoClient } & ({ known: KnownInstance } | { error: NotChecked });

/** A list can hold thousands of Applications, and most of each is its status. */
const LISTED_FIELDS = [
  "metadata.name",
  "metadata.namespace",
  "metadata.labels",
  "metadata.annotations",
  "spec",
  "status.sync.status",
  "status.health",
  "status.summary",
  "status.operationState.phase",
  "status.operationState.startedAt",
]
  .map((field) => `items.${field}`)
  .join();

export function asNotChecked(error: unknown): NotChecked {
  if (error instanceof NotChecked) return error;
  throw error;
}

/** `brief` is enough to find Applications. `whole` has their status too. */
export async function readOverview(
  client: ArgoClient,
  detail: "brief" | "whole",
  signal: AbortSignal | undefined,
): Promise<Overview> {
  const deadline = client.deadline(signal);
  // Only the Applications are essential. Without projects or clusters, the plan falls back on Git and its assumptions.
  const none = (): { items: never[] } => ({ items: [] });
  try {
    const [applications, projects, clusters, version] = await Promise.all([
      client.get(
        detail === "whole" ? "applications" : `applications?fields=${LISTED_FIELDS}`,
        applicationsReply,
        deadline,
      ),
      client.get("projects", objectsReply, deadline).catch(none),
      client.get("clusters", clustersReply, deadline).catch(none),
      client.version(deadline).catch(() => undefined),
    ]);
    const known: KnownInstance = {
      instance: client.server.instance,
      version,
      applications: applications.items,
      projects: projects.items,
      clusters: clusters.items.map(({ info, serverVersion, ...cluster }) => ({
        ...cluster,
        kubernetesVersion: /\d+\.\d+(\.\d+)?/.exec(info?.serverVersion ?? serverVersion ?? "")?.[0],
        apiVersions: info?.apiVersions,
      })),
    };
    return { client, known };
  } catch (error) {
    return { client, error: asNotChecked(error) };
  }
}
