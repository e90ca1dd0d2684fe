import * as z from "zod";
import { severitySchema } from "../rule.ts";

const ruleSetting = z.union([
  severitySchema,
  z.strictObject({
    severity: severitySchema.optional(),
    environments: z.record(z.string(), severitySchema).default({}).describe("By environment name or glob."),
  }),
]);

const silence = z.strictObject({
  rule: z.string().describe("A rule id, or a glob."),
  reason: z.string().min(1),
  resource: z.string().optional().describe("A glob on the resource's name, or on Kind/name."),
  kind: z.string().optional(),
  path: z.string().optional().describe("A glob on the finding's file."),
  application: z.string().optional(),
  environment: z.string().optional(),
  until: z.iso.date("expected a date, such as 2026-03-31").optional().describe("Its last day, in UTC."),
});

const operator = z.strictObject({
  kind: z.string().describe("The custom resource, as group/Kind."),
  creates: z.enum(["Secret", "ConfigMap", "ServiceAccount", "Service", "PersistentVolumeClaim"]),
  name: z.string().default("{metadata.name}").describe("The created object's name; {a.b} reads a field."),
});

const clusterManifests = z.strictObject({
  path: z.string().describe("A file or a folder of plain manifests, on the target branch."),
  clusters: z.array(z.string()).default(["*"]).describe("Globs on the names of the clusters that have them."),
});

const protectedObject = z.strictObject({
  kind: z.string().describe("A glob on Kind, or on group/Kind."),
  name: z.string().default("*").describe("A glob on the object's name."),
});

const rego = z.strictObject({
  paths: z.array(z.string()).default([]).describe("Files or folders of Rego, on the target branch."),
  version: z.enum(["v0", "v1"]).default("v1").describe("The Rego syntax."),
});

const promotion = z.strictObject({
  order: z
    .array(z.string())
    .default([])
    .describe("Names or globs of environments, the first one first. By default, the order follows from their names."),
  minimumHours: z
    .number()
    .nonnegative()
    .default(0)
    .describe("How long a version should stay in the environment before."),
});

/** The keys that tune the rules. */
export const checksConfig = {
  rules: z.record(z.string(), ruleSetting).default({}).describe("Severities, by rule id."),
  silence: z.array(silence).default([]).describe("Findings to leave out. The report counts them."),
  operators: z.array(operator).default([]).describe("Objects that an operator creates from a custom resource."),
  clusterManifests: z
    .array(clusterManifests)
    .default([])
    .describe("CRDs, Namespaces and policies that clusters have from elsewhere than Argo CD."),
  protected: z.array(protectedObject).default([]).describe("Objects whose deletion counts as a loss of data."),
  rego: rego.prefault({}).describe("The team's own policies, which Conftest runs."),
  promotion: promotion.prefault({}).describe("How a version goes from one environment to the next."),
  production: z
    .array(z.string())
    .default(["prod", "prd", "production", "prod-*", "*-prod", "production-*", "*-production"])
    .describe("Globs for the environments that are production."),
};
