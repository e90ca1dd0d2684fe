import * as z from "zod";

const strings = z.array(z.string()).default([]);
const kinds = z.array(
  z.object({ group: z.string().default(""), kind: z.string().default(""), name: z.string().optional() }),
);

const syncWindowSchema = z.object({
  kind: z.string(),
  schedule: z.string(),
  duration: z.string(),
  applications: strings,
  namespaces: strings,
  clusters: strings,
  manualSync: z.boolean().default(false),
  andOperator: z.boolean().default(false),
  timeZone: z.string().optional(),
});

export const projectSchema = z.object({
  metadata: z.object({
    name: z.string().min(1),
    namespace: z.string().optional(),
    labels: z.record(z.string(), z.string()).optional(),
  }),
  /** Not Argo CD's: what `unsupportedIn` found in the manifest. */
  unsupported: z.array(z.string()).optional(),
  spec: z
    .object({
      sourceRepos: strings,
      sourceNamespaces: strings,
      destinations: z
        .array(
          z.object({
            server: z.string().default(""),
            name: z.string().default(""),
            namespace: z.string().default(""),
          }),
        )
        .default([]),
      clusterResourceWhitelist: kinds.default([]),
      clusterResourceBlacklist: kinds.default([]),
      namespaceResourceWhitelist: kinds.optional(),
      namespaceResourceBlacklist: kinds.default([]),
      syncWindows: z.array(syncWindowSchema).default([]),
    })
    .prefault({}),
});

export type AppProject = z.infer<typeof projectSchema>;
export type SyncWindow = z.infer<typeof syncWindowSchema>;
