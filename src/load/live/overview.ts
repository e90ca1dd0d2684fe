import type { ArgoClient } from "../../io/argocd-api/client.ts";
import { clustersReply, objectsReply } from "../../io/argocd-api/replies.ts";
import { NotChecked } from "../../io/errors.ts";
import type { KnownInstance } from "../open/request.ts";

/** What one Argo CD holds, or why it could not be asked. */
export type Overview = { client: ArgoClient } & ({ known: KnownInstance } | { error: NotChecked });

export function asNotChecked(error: unknown): NotChecked {
  if (error instanceof NotChecked) return error;
  throw error;
}

export async function readOverview(client: ArgoClient, signal: AbortSignal | undefined): Promise<Overview> {
  const deadline = client.deadline(signal);
  // Without these two, the plan falls back on Git and on its assumptions.
  const none = (): { items: never[] } => ({ items: [] });
  try {
    const [applications, projects, clusters] = await Promise.all([
      client.get("applications", objectsReply, deadline),
      client.get("projects", objectsReply, deadline).catch(none),
      client.get("clusters", clustersReply, deadline).catch(none),
    ]);
    const known: KnownInstance = {
      instance: client.server.instance,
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
