import type { ApplicationStatus } from "../../follow/status.ts";
import { revisionsIn } from "../../follow/status.ts";
import type { Survey } from "../../load/survey.ts";
import type { ApplicationInput } from "../../model/inputs/inputs.ts";
import { list } from "../../model/prose.ts";
import { groupBy } from "../../util/group.ts";
import type { ArgoView, RenderedByArgo } from "./argocd.ts";
import { renderDifferences } from "./renders.ts";

/** One way in which syncplan's picture of the repository is not Argo CD's. */
export interface LiveDifference {
  application: string;
  /** `not-compared`: nothing is known to differ. */
  kind: "missing" | "extra" | "render" | "not-compared";
  message: string;
  /** For an extra Application that nothing deploys: its file. */
  path?: string;
}

function argoName({ head, name }: ApplicationInput): string {
  return head?.object.metadata.name ?? name;
}

/**
 * Our Applications that belong to this Argo CD. If no instance has its name, those of the instance that shares most
 * with it.
 */
export function ownApplications({ applications }: Survey, view: ArgoView): ApplicationInput[] {
  const held = new Set(view.applications.map(({ application }) => application.metadata.name));
  const shared = (inputs: ApplicationInput[]): number => inputs.filter((input) => held.has(argoName(input))).length;
  const instances = groupBy(
    applications.filter(({ head }) => !head?.assumed),
    ({ instance }) => instance,
  );
  const named = instances.find(([{ instance }]) => instance === view.known.instance);
  return named ?? instances.sort((a, b) => shared(b) - shared(a))[0] ?? [];
}

function missing({ metadata }: ApplicationStatus): LiveDifference {
  const set = metadata.ownerReferences.find(({ kind }) => kind === "ApplicationSet")?.name;
  const why = set
    ? `ApplicationSet ${set} makes it, from clusters or from a service that Git does not describe: see clusters and generators`
    : "Nothing here declares it: see roots and repositories";
  return {
    application: metadata.name,
    kind: "missing",
    message: `only Argo CD has it. ${why} in docs/configuration.md.`,
  };
}

function extra({ name, head }: ApplicationInput): LiveDifference {
  const path = head?.parent || head?.set ? undefined : head?.origin?.path;
  const notMade = head?.set
    ? `In Argo CD, ApplicationSet ${head.set.name} does not make it.`
    : "Its parent may be waiting for a sync.";
  const why = path ? `If ${path} is not deployed, ignore it.` : notMade;
  return { application: name, kind: "extra", path, message: `only syncplan has it. ${why}` };
}

function compare(
  input: ApplicationInput,
  { application, manifests }: RenderedByArgo,
): Pick<LiveDifference, "kind" | "message"> | undefined {
  const render = input.head?.renders.head;
  if (manifests instanceof Error)
    return { kind: "not-compared", message: `Argo CD gave no manifests: ${manifests.message}` };
  if (render?.status !== "rendered") return { kind: "render", message: "Argo CD renders it, and syncplan does not." };
  const revisions = revisionsIn(application, application.status.sync);
  const isBehind = render.sources.some(({ follows, revision }) => follows === "merge" && !revisions.includes(revision));
  const found = renderDifferences(render, manifests);
  if (found.length === 0) return undefined;
  if (isBehind)
    return { kind: "not-compared", message: "Argo CD is at another commit. Run git fetch, or wait for its refresh." };
  return { kind: "render", message: `${list(found, 5)}.` };
}

export function differencesOf(found: Survey, view: ArgoView): LiveDifference[] {
  const unmatched = new Set(view.applications);
  const differences = ownApplications(found, view).flatMap((input): LiveDifference[] => {
    const namesakes = [...unmatched].filter(({ application }) => application.metadata.name === argoName(input));
    const { namespace } = input.head?.object.metadata ?? {};
    const theirs = namesakes.find(({ application }) => application.metadata.namespace === namespace) ?? namesakes[0];
    if (!theirs) return [extra(input)];
    unmatched.delete(theirs);
    const difference = compare(input, theirs);
    return difference ? [{ application: input.name, ...difference }] : [];
  });
  return [...differences, ...[...unmatched].map(({ application }) => missing(application))];
}
