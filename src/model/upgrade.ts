import * as z from "zod";

const texts = z.array(z.string());
const versions = z.object({ from: z.string(), to: z.string(), major: z.boolean() });

const chartUpgrade = z.object({
  name: z.string(),
  version: versions.describe("major: the first number changes, or the second where the first is 0."),
  appVersion: versions.optional().describe("Present where it changes."),
  notes: z
    .array(z.object({ file: z.string(), title: z.string().optional(), text: z.string() }))
    .describe("The start of what the chart itself says of the versions in between."),
  defaults: z
    .array(z.object({ key: z.string(), from: z.string().optional(), to: z.string().optional() }))
    .describe("Defaults that change and are not overridden. A long value, a list or a secret is left out."),
});

const crdUpgrade = z.object({
  name: z.string(),
  change: z.enum(["added", "changed", "removed"]),
  versionsAdded: texts,
  versionsRemoved: texts.describe("No longer served."),
  storageVersion: z.string().optional().describe("Present where it changes."),
  fieldsAdded: texts,
  fieldsRemoved: texts,
  fieldsRestricted: texts.describe("Newly required, retyped, or with a new rule, bound, pattern or a shorter enum."),
});

const rights = z.array(z.object({ role: z.string(), resource: z.string(), verbs: texts }));

export const upgradeSchema = z.object({
  charts: z.array(chartUpgrade),
  crds: z.array(crdUpgrade).describe("Those whose meaning changes. Descriptions do not count."),
  rightsGained: rights,
  rightsLost: rights,
  restarts: texts.describe("The workloads whose pods the sync replaces, each as Kind/name."),
});

export type Upgrade = z.infer<typeof upgradeSchema>;
export type ChartUpgrade = z.infer<typeof chartUpgrade>;
export type CrdUpgrade = z.infer<typeof crdUpgrade>;
export type RoleRights = z.infer<typeof rights>[number];
