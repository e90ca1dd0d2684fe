import pLimit from "p-limit";
import * as z from "zod";
import type { ApplicationStatus } from "../../follow/status.ts";
import { applicationStatusSchema } from "../../follow/status.ts";
import type { ArgoClient } from "../../io/argocd-api/client.ts";
import { applicationPath, listOf } from "../../io/argocd-api/replies.ts";
import { attempt } from "../../io/errors.ts";
import { readOverview } from "../../load/live/overview.ts";
import type { KnownInstance } from "../../load/open/request.ts";
import type { Json } from "../../model/json.ts";

const AT_ONCE = 4;

const manifestsReply = z.object({ manifests: listOf(z.string().transform((text): Json => JSON.parse(text))) });

/** One of Argo CD's Applications, with what its repo-server renders for it, or why that could not be had. */
export interface RenderedByArgo {
  application: ApplicationStatus;
  manifests: Json[] | Error;
}

/** What one Argo CD says of this repository. */
export interface ArgoView {
  known: KnownInstance;
  /** Such as `3.4`. */
  version?: string;
  applications: RenderedByArgo[];
}

/** Reads the Applications that `isWanted` picks. Resolves with the error if the server cannot be asked. */
export async function readView(
  client: ArgoClient,
  isWanted: (application: ApplicationStatus) => boolean,
  signal?: AbortSignal,
): Promise<ArgoView | Error> {
  const overview = await readOverview(client, "whole", signal);
  if ("error" in overview) return overview.error;
  const { known } = overview;
  const wanted = known.applications
    .flatMap((each) => applicationStatusSchema.safeParse(each).data ?? [])
    .filter(isWanted);
  const applications = await pLimit(AT_ONCE).map(wanted, async (application) => {
    const path = applicationPath(application.metadata, "manifests");
    const reply = await attempt(client.get(path, manifestsReply, client.deadline(signal)));
    return { application, manifests: reply instanceof Error ? reply : reply.manifests };
  });
  return { known, applications, version: known.version?.split(".").slice(0, 2).join(".") };
}
