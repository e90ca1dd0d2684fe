import { endsSoon } from "../core/diagnosis.ts";
import type { Repository } from "../core/events.ts";
import type { Forge, RepositoryClient } from "../core/forge.ts";
import { DEPLOY_STATUS_NAME } from "../core/forge.ts";
import { describeError, statusOf } from "../core/http.ts";
import type { JobContext } from "./context.ts";

type Reporter = Pick<JobContext, "log" | "metrics">;

/** What stops working when the forge refuses it. */
export type ForgeFeature = "comment" | "label" | "reaction" | "status" | "deploy-status" | "teams" | "revert";

export function reportRefusal(
  { log, metrics }: Reporter,
  { forge, name }: Repository,
  feature: ForgeFeature,
  reason: string,
): void {
  metrics.refusals.inc({ forge, feature });
  log.warn({ forge, repository: name, feature, error: reason }, "the forge refused a feature: run syncplan doctor");
}

function watched(reporter: Reporter, repository: Repository, client: RepositoryClient): RepositoryClient {
  const watch =
    <A extends unknown[], R>(feature: ForgeFeature, call: (...args: A) => Promise<R>) =>
    (...args: A): Promise<R> =>
      call(...args).catch((error) => {
        if (statusOf(error) === 403) reportRefusal(reporter, repository, feature, describeError(error));
        throw error;
      });
  const { comments, labels, writer } = client;
  return {
    ...client,
    comments: { ...comments, create: watch("comment", comments.create), edit: watch("comment", comments.edit) },
    labels: { ...labels, add: watch("label", labels.add), remove: watch("label", labels.remove) },
    writer: { ...writer, openPull: watch("revert", writer.openPull) },
    react: watch("reaction", client.react),
    isInTeam: watch("teams", client.isInTeam),
    setStatus: (pull, statusTarget, status, open) =>
      watch(status.name === DEPLOY_STATUS_NAME ? "deploy-status" : "status", client.setStatus)(
        pull,
        statusTarget,
        status,
        open,
      ),
  };
}

/** The jobs carry on without what is refused, so each refusal is logged and counted here. */
export function reportingRefusals(forge: Forge, reporter: Reporter): Forge {
  return { ...forge, open: async (repository) => watched(reporter, repository, await forge.open(repository)) };
}

export async function checkTokenExpiry({ log, metrics }: Reporter, forge: Forge): Promise<void> {
  try {
    const expiry = await forge.tokenExpiry?.();
    if (!expiry) return;
    metrics.tokenExpiry.set({ forge: forge.name }, expiry.getTime() / 1000);
    if (endsSoon(expiry))
      log.warn({ forge: forge.name, expires: expiry.toISOString() }, "the token expires soon: replace it");
  } catch (error) {
    if (statusOf(error) !== 401) return;
    metrics.tokenExpiry.set({ forge: forge.name }, 0);
    log.error({ forge: forge.name }, "the token has expired or was revoked: no status can be posted");
  }
}
