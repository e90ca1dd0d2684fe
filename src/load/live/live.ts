import pLimit from "p-limit";
import { ArgoClient } from "../../io/argocd-api/client.ts";
import { clustersReply, objectsReply, resourcesReply, statusSchema, treeReply } from "../../io/argocd-api/replies.ts";
import { NotChecked } from "../../io/errors.ts";
import { repositoryId } from "../../io/git/url.ts";
import { applicationSchema, sourcesOf } from "../../model/argocd/application.ts";
import type { Live } from "../../model/argocd/live.ts";
import type { ApplicationInput, Inputs } from "../../model/inputs.ts";
import { at, type JsonObject, listAt, objectAt, stringAt } from "../../model/json.ts";
import type { KnownInstance, LoadRequest } from "../request.ts";

const AT_ONCE = 8;

type Survey = { client: ArgoClient } & ({ known: KnownInstance } | { reason: string });

function reasonOf(error: unknown): string {
  if (error instanceof NotChecked) return error.message;
  throw error;
}

async function survey(client: ArgoClient, signal: AbortSignal | undefined): Promise<Survey> {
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
    return { client, reason: reasonOf(error) };
  }
}

function usesRepository(application: JsonObject, url: string): boolean {
  const spec = objectAt(application, "spec");
  const sources = [spec.source, ...listAt(spec, "sources"), at(spec, "sourceHydrator", "drySource")];
  return sources.some((source) => repositoryId(stringAt(source, "repoURL") ?? "\0") === repositoryId(url));
}

async function read(
  client: ArgoClient,
  known: KnownInstance,
  application: JsonObject,
  signal: AbortSignal,
): Promise<Live> {
  const [object, status] = [
    applicationSchema.safeParse(application).data,
    statusSchema.safeParse(application.status).data,
  ];
  if (!object || !status) return { checked: false, reason: "Argo CD holds it in a form that syncplan cannot read." };
  const { name, namespace = "" } = object.metadata;
  const path = (part: string): string =>
    `applications/${encodeURIComponent(name)}/${part}?${new URLSearchParams({ appNamespace: namespace })}`;
  const [resources, tree] = await Promise.all([
    client.get(path("managed-resources"), resourcesReply, signal),
    client.get(path("resource-tree"), treeReply, signal),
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
    nodes: tree.nodes.map(({ parentRefs, health, info, ...ref }) => ({
      ref,
      owner: parentRefs[0],
      health,
      reason: info.find((item) => item.name === "Status Reason")?.value,
    })),
    unmanaged:
      monitoring && !listAt(monitoring, "ignore").length
        ? tree.orphanedNodes.map(({ group, kind, namespace, name }) => ({ group, kind, namespace, name }))
        : undefined,
  };
}

/** Git and the operator may call an instance by different names, so where a name repeats, the sources decide. */
function isSame(input: ApplicationInput, isUnique: boolean, instance: string, application: JsonObject): boolean {
  if (input.instance === instance || isUnique) return true;
  const [live, declared] = [applicationSchema.safeParse(application).data, input.base?.object];
  return Boolean(live && declared && JSON.stringify(sourcesOf(live)) === JSON.stringify(sourcesOf(declared)));
}

async function attach(
  { applications, repository }: Inputs,
  surveys: Survey[],
  signal: AbortSignal | undefined,
): Promise<void> {
  const counts = new Map<string, number>();
  for (const { name } of applications) counts.set(name, (counts.get(name) ?? 0) + 1);
  const held = surveys.flatMap((one) => {
    if (!("known" in one)) return [];
    const visible = one.known.applications.filter((application) => usesRepository(application, repository.url));
    const byName = new Map(visible.map((application) => [stringAt(application, "metadata", "name"), application]));
    return [{ ...one, byName, deadline: one.client.deadline(signal) }];
  });
  const wanted = applications.filter(
    ({ base, selection }) => base && (selection === "affected" || selection === "neighbour"),
  );
  await pLimit(AT_ONCE).map(wanted, async (input) => {
    const own = surveys.find(({ client }) => client.server.instance === input.instance && surveys.length > 1);
    const matches = held.flatMap(({ client, known, byName, deadline }) => {
      const application = own && own.client !== client ? undefined : byName.get(input.base?.object.metadata.name);
      return application && isSame(input, counts.get(input.name) === 1, known.instance, application)
        ? [() => read(client, known, application, deadline)]
        : [];
    });
    const failure = (own ? [own] : surveys).find((one) => "reason" in one);
    const reason = failure?.reason ?? "Argo CD shows the token no such Application with this repository as a source.";
    input.live = await (matches[0]?.() ?? Promise.resolve<Live>({ checked: false, reason })).catch(
      (error): Live => ({ checked: false, reason: reasonOf(error) }),
    );
  });
}

/** Loads with what the configured Argo CDs hold. One that is out of reach costs only its own part. */
export async function loadWithLiveState(
  request: LoadRequest,
  load: (request: LoadRequest) => Promise<Inputs>,
): Promise<Inputs> {
  const { runtime, signal } = request;
  const clients = await Promise.all(runtime.live.servers.map((server) => ArgoClient.open(server, runtime)));
  try {
    request.onProgress?.({ message: "Asking Argo CD" });
    const surveys = await Promise.all(clients.map((client) => survey(client, signal)));
    const inputs = await load({ ...request, known: surveys.flatMap((one) => ("known" in one ? [one.known] : [])) });
    await attach(inputs, surveys, signal);
    signal?.throwIfAborted();
    const missed = surveys.flatMap((one) =>
      "reason" in one ? [`${one.reason} Applications that only it knows were not checked.`] : [],
    );
    return { ...inputs, assumptions: [...inputs.assumptions, ...missed] };
  } finally {
    await Promise.all(clients.map((client) => client.close()));
  }
}
