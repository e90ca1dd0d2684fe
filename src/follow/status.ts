import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { listOf, resourceResult } from "../io/argocd-api/replies.ts";

const text = z.string().default("");
const time = z
  .string()
  .nullish()
  .transform((iso) => (iso ? Date.parse(iso) : undefined));

const source = z.looseObject({ repoURL: text, targetRevision: text });
const sources = { source: source.optional(), sources: listOf(source) };
const destination = z.object({ namespace: text }).optional();
const revisions = { revision: text, revisions: listOf(z.string()) };
const resource = { kind: text, name: text, status: text };

/** An Application as Argo CD's API gives it: the fields that tell how its sync is going. */
export const applicationStatusSchema = z.object({
  metadata: z.object({
    name: z.string(),
    namespace: text,
    deletionTimestamp: time,
    ownerReferences: listOf(z.object({ kind: text, name: text })),
  }),
  spec: z.object({
    ...sources,
    destination,
    sourceHydrator: z.object({ drySource: source }).optional(),
    syncPolicy: z.object({ automated: z.object({ enabled: z.boolean().optional() }).nullish() }).optional(),
  }),
  status: z
    .object({
      reconciledAt: time,
      sync: z
        .object({ status: text, ...revisions, comparedTo: z.object({ ...sources, destination }).optional() })
        .optional(),
      health: z.object({ status: text, lastTransitionTime: time }).optional(),
      conditions: listOf(z.object({ type: text, message: text, lastTransitionTime: time })),
      resources: listOf(
        z.object({
          ...resource,
          requiresPruning: z.boolean().optional(),
          health: z.object({ status: text }).optional(),
        }),
      ),
      operationState: z
        .object({
          phase: text,
          message: text,
          startedAt: time,
          finishedAt: time,
          retryCount: z.coerce.number().optional(),
          operation: z.object({ sync: z.object(revisions).optional() }).optional(),
          syncResult: z.object({ ...revisions, resources: listOf(resourceResult) }).optional(),
        })
        .optional(),
      sourceHydrator: z
        .object({ lastSuccessfulOperation: z.object({ drySHA: text, hydratedSHA: text }).optional() })
        .optional(),
    })
    .prefault({ conditions: [], resources: [] }),
});

export type ApplicationStatus = z.infer<typeof applicationStatusSchema>;
export type OperationState = NonNullable<ApplicationStatus["status"]["operationState"]>;
export type StatusSource = z.infer<typeof source>;

type Sourced = Pick<ApplicationStatus["spec"], "source" | "sources">;

function sourceList({ source, sources }: Sourced): StatusSource[] {
  return sources.length > 0 || !source ? sources : [source];
}

/** With the hydrator, the dry source: that is the one that people merge into. */
export function declaredSources({ spec }: ApplicationStatus): StatusSource[] {
  return spec.sourceHydrator ? [spec.sourceHydrator.drySource] : sourceList(spec);
}

/** The revision of each of `declaredSources`, from a status or an operation. */
export function revisionsIn(
  { status }: ApplicationStatus,
  holder: { revision: string; revisions: string[] } | undefined,
): string[] {
  const hydrated = status.sourceHydrator?.lastSuccessfulOperation;
  const all = holder?.revisions.length ? holder.revisions : [holder?.revision ?? ""];
  return all.map((revision) => (revision === hydrated?.hydratedSHA ? hydrated.drySHA : revision));
}

/** False just after its spec has changed, while the status still describes the old one. */
export function isStatusCurrent({ spec, status }: ApplicationStatus): boolean {
  const compared = status.sync?.comparedTo;
  if (!compared || spec.sourceHydrator) return status.sync !== undefined;
  const isSameNamespace = compared.destination?.namespace === spec.destination?.namespace;
  return isSameNamespace && isDeepStrictEqual(sourceList(compared), sourceList(spec));
}

export function isAutomated({ spec }: ApplicationStatus): boolean {
  const automated = spec.syncPolicy?.automated;
  return Boolean(automated) && automated?.enabled !== false;
}

/** The revisions that its last operation syncs. */
export function syncedRevisions(application: ApplicationStatus): string[] {
  const { syncResult, operation } = application.status.operationState ?? {};
  return revisionsIn(application, syncResult?.revision || syncResult?.revisions.length ? syncResult : operation?.sync);
}
