import * as z from "zod";
import { sourceSchema } from "./source.ts";

const strings = z.array(z.string());
const stringMap = z.record(z.string(), z.string());

export const ignoreDifferencesSchema = z.object({
  group: z.string().default(""),
  kind: z.string().default(""),
  name: z.string().optional(),
  namespace: z.string().optional(),
  jsonPointers: strings.default([]),
  jqPathExpressions: strings.default([]),
  managedFieldsManagers: strings.default([]),
});

const syncPolicySchema = z.object({
  automated: z
    .object({
      enabled: z.boolean().optional(),
      prune: z.boolean().optional(),
      selfHeal: z.boolean().optional(),
      allowEmpty: z.boolean().optional(),
    })
    .optional(),
  syncOptions: strings.default([]),
  retry: z.object({ limit: z.number().optional(), refresh: z.boolean().optional() }).optional(),
  managedNamespaceMetadata: z.object({ labels: stringMap.optional(), annotations: stringMap.optional() }).optional(),
});

/** Parse it after dropping nulls, as the API server does. */
export const applicationSchema = z.object({
  metadata: z.object({
    name: z.string().min(1),
    namespace: z.string().optional(),
    labels: stringMap.default({}),
    annotations: stringMap.default({}),
    finalizers: strings.default([]),
  }),
  spec: z.object({
    project: z.string().default("default"),
    source: sourceSchema.optional(),
    sources: z.array(sourceSchema).optional(),
    destination: z.object({
      server: z.string().optional(),
      name: z.string().optional(),
      namespace: z.string().default(""),
    }),
    syncPolicy: syncPolicySchema.optional(),
    ignoreDifferences: z.array(ignoreDifferencesSchema).default([]),
  }),
  /** Not Argo CD's: what `unsupportedIn` found in the manifest. */
  unsupported: strings.optional(),
});

export type Application = z.infer<typeof applicationSchema>;
export type IgnoreDifferences = z.infer<typeof ignoreDifferencesSchema>;

export function sourcesOf({ spec }: Application): NonNullable<Application["spec"]["sources"]> {
  if (spec.sources?.length) return spec.sources;
  return spec.source ? [spec.source] : [];
}
