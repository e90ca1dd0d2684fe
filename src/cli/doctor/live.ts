import type { Diagnosis } from "../../bot/core/diagnosis.ts";
import type { ApplicationStatus } from "../../follow/status.ts";
import { declaredSources } from "../../follow/status.ts";
import { ArgoClient } from "../../io/argocd-api/client.ts";
import { repositoryId } from "../../io/git/url.ts";
import type { LoadRequest } from "../../load/open/request.ts";
import type { Survey } from "../../load/survey.ts";
import { survey } from "../../load/survey.ts";
import type { Config } from "../../model/config/config.ts";
import { configSchema } from "../../model/config/config.ts";
import type { JsonObject } from "../../model/json.ts";
import { plural } from "../../model/prose.ts";
import { resolveBranch } from "../shared/branch.ts";
import type { ArgoView } from "./argocd.ts";
import { readView } from "./argocd.ts";
import type { LiveDifference } from "./differences.ts";
import { differencesOf } from "./differences.ts";
import type { LiveComparison } from "./live-draft.ts";
import { draftFromArgo } from "./live-draft.ts";

export interface LiveDiagnosis {
  lines: Diagnosis[];
  /** The keys that say what Argo CD has. */
  draft: JsonObject;
  /** Set where syncplan's view differs from Argo CD's without the drafted keys. */
  differs?: boolean;
}

const isReal = ({ kind }: LiveDifference): boolean => kind !== "not-compared";

async function readViews(
  found: Survey,
  config: Config,
  { runtime, signal }: LoadRequest,
): Promise<(ArgoView | Error)[]> {
  const ids = [found.url, ...config.aliases].map(repositoryId);
  const names = new Set(found.applications.map(({ head }) => head?.object.metadata.name));
  const isWanted = (application: ApplicationStatus): boolean =>
    names.has(application.metadata.name) ||
    declaredSources(application).some(({ repoURL }) => ids.includes(repositoryId(repoURL)));
  return Promise.all(
    runtime.live.servers.map(async (server) => {
      const client = await ArgoClient.open(server, runtime);
      return readView(client, isWanted, signal).finally(() => client.close());
    }),
  );
}

function linesOf({ view, differences }: LiveComparison, remaining: LiveDifference[]): Diagnosis[] {
  const { instance } = view.known;
  const agreeing = view.applications.length - differences.filter(({ kind }) => kind !== "extra").length;
  const summary = `${instance}, version ${view.version ?? "unknown"}: ${agreeing} of ${plural(view.applications.length, "Application")} of this repository render the same here.`;
  return [
    { state: "ok", message: summary },
    ...differences.map((difference): Diagnosis => {
      const { application, message } = difference;
      const isMended = isReal(difference) && !remaining.some((other) => other.application === application);
      // An Application that Argo CD lacks hides no change from a plan.
      const state = difference.kind === "missing" || difference.kind === "render" ? "problem" : "unknown";
      return { state, message: `${application}: ${message}${isMended ? " The draft below mends this." : ""}` };
    }),
  ];
}

/**
 * Compares the default branch, as syncplan sees it from Git alone, with what each Argo CD holds and renders. Where they
 * differ it drafts a configuration, and tries that, so as to say which differences it mends.
 */
export async function compareWithArgo(given: LoadRequest): Promise<LiveDiagnosis> {
  const { commit: head } = await resolveBranch(given.repo, given.head);
  const request = { ...given, head };
  let config = configSchema.parse({});
  const onConfig = (governing: Config): void => {
    config = governing;
  };
  const found = await survey({ ...request, onConfig });
  request.onProgress?.({ message: "Asking Argo CD" });
  const answers = await readViews(found, config, request);
  const failures = answers.flatMap((answer): Diagnosis[] =>
    answer instanceof Error ? [{ state: "problem", message: answer.message }] : [],
  );
  const comparisons = answers.flatMap((view) =>
    view instanceof Error ? [] : [{ view, differences: differencesOf(found, view) }],
  );
  const draft = await draftFromArgo(found, config, comparisons);
  if (!comparisons.some(({ differences }) => differences.some(isReal)))
    return { lines: [...failures, ...comparisons.flatMap((each) => linesOf(each, []))], draft };

  const drafted = await survey({ ...request, policy: (own) => ({ ...(given.policy?.(own) ?? own), ...draft }) });
  return {
    lines: [...failures, ...comparisons.flatMap((each) => linesOf(each, differencesOf(drafted, each.view)))],
    draft,
    differs: true,
  };
}
