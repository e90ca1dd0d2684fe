import * as z from "zod";
import { type LiveNode, type LiveResource, objectOfLive } from "../../model/argocd/live.ts";
import { isObject, type JsonObject, objectAt } from "../../model/json.ts";

const text = z.string().default("");
const strings = z.record(z.string(), z.string()).default({});
const object = z.custom<JsonObject>(isObject);
const ref = { group: text, kind: text, namespace: text, name: text };

/** Go leaves an empty list out, or writes it as null. */
export function listOf<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);
}

const resource = z.object({ ...ref, liveState: text, targetState: text }).transform(
  ({ liveState, targetState, ...ref }): LiveResource => ({
    ref,
    // A reply that does not parse must fail here, where it costs only this Application's live state.
    text: objectOfLive({ text: liveState }) && liveState,
    target: ref.kind === "Secret" ? objectOfLive({ text: targetState }) : undefined,
  }),
);

export const objectReply = object;
export const objectsReply = z.object({ items: listOf(object) });

/** Asked for only some fields, Argo CD writes absent labels and annotations as null. */
export const applicationsReply = z.object({
  items: listOf(
    object.transform((application): JsonObject => {
      const metadata = Object.entries(objectAt(application, "metadata")).filter(([, value]) => value !== null);
      return { ...application, metadata: Object.fromEntries(metadata) };
    }),
  ),
});

export const clustersReply = z.object({
  items: listOf(
    z.object({
      name: text,
      server: text,
      labels: strings,
      annotations: strings,
      serverVersion: z.string().optional(),
      info: z.object({ serverVersion: z.string().optional(), apiVersions: z.array(z.string()).optional() }).optional(),
    }),
  ),
});

export const resourcesReply = z.object({ items: listOf(resource) });

const node = z.object({
  ...ref,
  createdAt: z.string().nullish(),
  parentRefs: listOf(z.object(ref)),
  health: z.object({ status: text, message: text }).optional(),
  info: listOf(z.object({ name: text, value: text })),
});

export const treeReply = z.object({ nodes: listOf(node), orphanedNodes: listOf(node) });

export function liveNodes({ nodes }: z.infer<typeof treeReply>): LiveNode[] {
  return nodes.map(({ parentRefs, health, info, createdAt, ...ref }) => ({
    ref,
    owner: parentRefs[0],
    health,
    reason: info.find((item) => item.name === "Status Reason")?.value,
    restarts: Number(info.find((item) => item.name === "Restart Count")?.value ?? 0),
    createdAt: createdAt ? Date.parse(createdAt) : undefined,
  }));
}

/** The path of one part of an Application, such as its `resource-tree`. */
export function applicationPath({ name, namespace = "" }: { name: string; namespace?: string }, part?: string): string {
  return `applications/${encodeURIComponent(name)}${part ? `/${part}` : ""}?${new URLSearchParams({ appNamespace: namespace })}`;
}

export const resourceResult = z.object({ kind: text, name: text, status: text, message: text, hookPhase: text });

export function hasFailed({ status, hookPhase }: z.infer<typeof resourceResult>): boolean {
  return status === "SyncFailed" || /Failed|Error/.test(hookPhase);
}

export const statusSchema = z
  .object({
    health: z
      .object({ status: text, lastTransitionTime: z.iso.datetime({ offset: true }).nullish().catch(undefined) })
      .optional(),
    conditions: listOf(z.object({ type: text, message: text })),
    operationState: z
      .object({
        phase: text,
        message: text,
        startedAt: text,
        syncResult: z.object({ resources: listOf(resourceResult) }).optional(),
      })
      .optional(),
  })
  .prefault({ conditions: [] });
