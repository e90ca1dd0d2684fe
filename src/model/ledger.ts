import * as z from "zod";

const ids = z.array(z.string());

const inertReason = z
  .enum(["documentation", "configuration", "ignored", "not-a-manifest", "not-deployed", "other-revision"])
  .describe(
    "configuration: .syncplan.yaml, and the policies and manifests that it names. not-deployed: it could be deployed, but no Application reads it. other-revision: only Applications that follow another revision read it.",
  );

const pathAccount = z.object({
  path: z.string(),
  status: z
    .enum(["read", "declares", "inert", "unknown"])
    .describe("declares: it is part of a root, a generator's input or Argo CD's settings. unknown: a gap names it."),
  readBy: ids.describe("Applications, each as instance/name."),
  declares: ids,
  why: inertReason.optional().describe("For an inert path."),
});

const sideCoverage = z
  .enum(["rendered", "partly", "fails", "not-rendered", "absent"])
  .describe("fails: the tool refused it. absent: the Application does not exist on this side.");

const applicationAccount = z.object({
  id: z.string().describe("instance/name."),
  base: sideCoverage,
  head: sideCoverage,
});

const gap = z.object({
  cause: z.string().describe("A stable name for the kind of gap, such as offline or plugin-missing."),
  reason: z.string(),
  remedy: z.string(),
  setting: z.string().optional().describe("The key of .syncplan.yaml or the environment variable that would close it."),
  suggestion: z
    .record(z.string(), z.unknown())
    .optional()
    .describe("Keys for .syncplan.yaml that may close it, worked out from the files."),
  applications: ids.describe("Empty where the Applications themselves are unknown."),
  paths: z.array(z.string()).describe("The changed paths that lie behind it."),
});

const checks = z.object({
  validationOff: z.literal(true).optional().describe("Set where the operator has turned the API server off."),
  standIns: z
    .array(z.object({ wanted: z.string(), used: z.string() }))
    .describe("The Kubernetes versions whose API server could not be had, each with the one that answered."),
  withoutSchema: z
    .array(z.string())
    .optional()
    .describe("The changed custom kinds that neither Git nor a catalogue has a schema for."),
  unevaluated: z.array(z.string()).describe("What may refuse a write, and can never be judged offline."),
});

export const ledgerSchema = z.object({
  paths: z.array(pathAccount).describe("Every changed path."),
  applications: z.array(applicationAccount).describe("Every Application that the change reaches."),
  gaps: z.array(gap).describe("What was not seen. With any, the plan is incomplete."),
  checks: checks.optional().describe("What the checks of the writes left out, short of a gap."),
});

export type Ledger = z.infer<typeof ledgerSchema>;
export type PathAccount = z.infer<typeof pathAccount>;
export type InertReason = z.infer<typeof inertReason>;
export type SideCoverage = z.infer<typeof sideCoverage>;
export type Gap = z.infer<typeof gap>;
