import pLimit from "p-limit";
import { ArgoClient } from "../../io/argocd-api/client.ts";
import { NotChecked } from "../../io/errors.ts";
import { applicationSchema, sourcesOf } from "../../model/argocd/application.ts";
import type { Live } from "../../model/argocd/live.ts";
import { applicationId } from "../../model/ids.ts";
import type { Assumption } from "../../model/inputs/assumption.ts";
import type { ApplicationInput, Inputs } from "../../model/inputs/inputs.ts";
import type { JsonObject } from "../../model/json.ts";
import { stringAt } from "../../model/json.ts";
import { groupBy } from "../../util/group.ts";
import { Memo } from "../../util/memo.ts";
import { usesRepository } from "../discover/external-roots.ts";
import type { Repos } from "../open/repos.ts";
import type { KnownInstance, LoadRequest } from "../open/request.ts";
import { readApplication } from "./application.ts";
import { liveFactsOf } from "./facts.ts";
import type { Overview } from "./overview.ts";
import { asNotChecked, readOverview } from "./overview.ts";
import { withLiveStages } from "./stages.ts";

const AT_ONCE = 8;

export interface LiveState {
  known: KnownInstance[];
  /** Adds the live state of each Application that is rendered and exists already. */
  attach(inputs: Inputs, repos: Repos): Promise<Inputs>;
}

/** One Argo CD's Applications that use this repository. */
interface Holdings {
  client: ArgoClient;
  known: KnownInstance;
  byName: Map<string, JsonObject[]>;
  deadline: AbortSignal;
}

function holdingsOf(client: ArgoClient, known: KnownInstance, repos: Repos, signal?: AbortSignal): Holdings {
  const own = known.applications.filter((application) => usesRepository(application, repos));
  const nameOf = (application: JsonObject): string => stringAt(application, "metadata", "name") ?? "";
  const byName = new Map(groupBy(own, nameOf).map((namesakes) => [nameOf(namesakes[0]), namesakes]));
  return { client, known, byName, deadline: client.deadline(signal) };
}

/** Picks among the live Applications of one name by namespace. A manifest may name none, so a sole one is taken too. */
function inOwnNamespace({ name, base }: ApplicationInput, namesakes: JsonObject[]): JsonObject | undefined {
  const namespace = base?.object.metadata.namespace;
  const own = namesakes.find((application) => stringAt(application, "metadata", "namespace") === namespace);
  return own ?? (namesakes.length === 1 && !name.includes("/") ? namesakes[0] : undefined);
}

function hasSameSources(input: ApplicationInput, application: JsonObject): boolean {
  const live = applicationSchema.safeParse(application).data;
  const declared = input.base?.object;
  return Boolean(live && declared && JSON.stringify(sourcesOf(live)) === JSON.stringify(sourcesOf(declared)));
}

/** Finds the live Application. If no server has its instance's name and its own name repeats, its sources decide. */
async function findLive(
  input: ApplicationInput,
  isUnique: boolean,
  overviews: Overview[],
  all: Holdings[],
  stuckMs: number,
): Promise<Live> {
  const named = overviews.filter(({ client }) => client.server.instance === input.instance);
  const asked = named.length ? named : overviews;
  for (const { client, known, byName, deadline } of all) {
    const application = inOwnNamespace(input, byName.get(input.base?.object.metadata.name ?? "") ?? []);
    if (!application || !asked.some((overview) => overview.client === client)) continue;
    if (isUnique || known.instance === input.instance || hasSameSources(input, application))
      return readApplication(client, known, application, deadline, stuckMs);
  }
  const failed = asked.find((overview) => "error" in overview);
  throw failed?.error ?? new NotChecked({ kind: "argocd-lacks-application" });
}

async function attach(
  inputs: Inputs,
  repos: Repos,
  overviews: Overview[],
  request: Pick<LoadRequest, "runtime" | "signal" | "onLiveFacts">,
): Promise<Inputs> {
  const { signal, runtime } = request;
  const stuckMs = runtime.live.stuckSeconds * 1000;
  const holdings = overviews.flatMap((one) => ("known" in one ? holdingsOf(one.client, one.known, repos, signal) : []));
  const namesakes = groupBy(inputs.applications, ({ name }) => name).filter(({ length }) => length > 1);
  const repeated = new Set(namesakes.map(([{ name }]) => name));
  const limit = pLimit(AT_ONCE);
  const asked = new Memo<Promise<Live>>();
  const liveOf = (input: ApplicationInput): Promise<Live> =>
    asked.get(applicationId(input), () =>
      findLive(input, !repeated.has(input.name), overviews, holdings, stuckMs).catch(
        (error): Live => ({ checked: false, cause: asNotChecked(error).cause }),
      ),
    );
  const applications = await limit.map(inputs.applications, async (input) => {
    if (!input.base || (input.selection !== "affected" && input.selection !== "neighbour")) return input;
    return { ...input, live: await liveOf(input) };
  });
  const promoted = await withLiveStages(inputs, (input) => limit(() => liveOf(input)));
  signal?.throwIfAborted();
  const names = applications.flatMap(({ live, base }) => (live && base ? base.object.metadata.name : []));
  request.onLiveFacts?.(
    liveFactsOf(
      holdings.map(({ known }) => known),
      { repositoryIds: repos.subject.ids, names },
      stuckMs,
    ),
  );
  const missed = overviews.flatMap((one): Assumption[] =>
    "error" in one ? [{ kind: "live-applications-missed", cause: one.error.cause }] : [],
  );
  return { ...inputs, applications, promoted, assumptions: [...inputs.assumptions, ...missed] };
}

/** Asks each configured Argo CD what it holds, and lends that to `work`. One that is out of reach costs only its own part. */
export async function withArgoCds<T>(
  request: Pick<LoadRequest, "runtime" | "signal" | "onProgress" | "onLiveFacts">,
  work: (live: LiveState) => Promise<T>,
): Promise<T> {
  const { runtime, signal } = request;
  const clients = await Promise.all(runtime.live.servers.map((server) => ArgoClient.open(server, runtime)));
  try {
    request.onProgress?.({ message: "Asking Argo CD" });
    const overviews = await Promise.all(clients.map((client) => readOverview(client, "brief", signal)));
    return await work({
      known: overviews.flatMap((overview) => ("known" in overview ? overview.known : [])),
      attach: (inputs, repos) => attach(inputs, repos, overviews, request),
    });
  } finally {
    await Promise.all(clients.map((client) => client.close()));
  }
}
