import * as z from "zod";
import { basisSchema } from "./basis.ts";
import { checklistItemSchema } from "./checklist.ts";
import { editSchema } from "./edit.ts";
import { newImageSchema, promotedSchema } from "./evidence.ts";
import { ledgerSchema } from "./ledger.ts";
import { revertConsequenceSchema, revertStepsSchema } from "./revert.ts";
import { riskSchema } from "./risk.ts";
import { ruleTraitSchema, severitySchema } from "./rule.ts";
import { upgradeSchema } from "./upgrade.ts";

const ref = z.object({ group: z.string(), kind: z.string(), namespace: z.string(), name: z.string() });
const versionChange = z.object({ name: z.string(), from: z.string().optional(), to: z.string().optional() });

const finding = z.object({
  rule: z.string(),
  severity: severitySchema,
  traits: z.array(ruleTraitSchema).optional(),
  resource: ref.optional(),
  field: z.string().optional().describe("The field at fault, such as spec.containers[main].image."),
  title: z.string().describe("A short headline. Here and in all prose, backticks mark code."),
  message: z.string().describe("Resource, field and consequence."),
  fix: z.string(),
  location: z.object({ path: z.string(), line: z.number().optional() }).optional(),
  cause: z.string().describe("Findings with the same rule and cause are one finding in a report."),
  id: z.string().describe("The same for as long as the finding is the same, across commits."),
  side: z.literal("revert").optional().describe("Set when it is about going back, not about the merge."),
  isUnfolded: z.literal(true).optional().describe("Set on a note that a comment shows before its folds."),
  chain: z.array(z.string()).optional().describe("For a hang: each wait in turn."),
  snippet: z.string().optional().describe("YAML that fixes it, or a tool's own output."),
  commands: z.array(z.string()).optional().describe("Shell commands, ready to paste."),
  edits: z
    .array(editSchema)
    .optional()
    .describe("A fix that was planned, and cures it. Apply all or none, the last first."),
  editSummary: z.string().optional(),
  patch: z.string().optional().describe("The edits, for `git apply`."),
  checklist: z
    .array(checklistItemSchema)
    .optional()
    .describe("What a person must do if the change is merged as it is."),
});

const step = z.object({
  phase: z.enum(["PreSync", "Sync", "PostSync", "SyncFail", "PreDelete", "PostDelete"]),
  wave: z.number(),
  resources: z.array(ref.extend({ hook: z.boolean(), prune: z.boolean().optional(), blocks: z.boolean().optional() })),
  state: z.enum(["done", "hangs", "fails", "not-reached"]),
  mayStop: z.literal(true).optional().describe("Set where a warning says that the sync may fail or hang here."),
});

const sync = z.object({
  trigger: z.enum(["automatic", "manual", "none", "unknown"]),
  outcome: z.enum(["succeeds", "fails", "hangs", "unknown"]),
  resources: z.array(
    ref.extend({
      action: z.enum(["create", "update", "recreate", "delete", "orphan"]),
      losesData: z.literal(true).optional().describe("Set in the merge's sync, where the action destroys data."),
    }),
  ),
  steps: z.array(step),
  why: z.string().optional().describe("Why no sync starts, or what it waits for: a few words."),
  applied: z.array(ref).describe("For a sync that fails or hangs: what it has changed by then."),
  prunable: z.array(ref).describe("For a manual sync: what ticking prune would delete."),
});

const diff = ref.extend({
  change: z.enum(["added", "changed", "removed"]),
  hook: z.boolean(),
  patch: z.string().describe("Unified diff hunks of the normalised YAML. A Secret shows key names only."),
  folded: z.number().describe("Changed fields that are noise: version labels, and values that rotate."),
  imagesOnly: z.literal(true).optional().describe("Set where nothing but the images of containers change."),
  versionLabelsOnly: z.literal(true).optional().describe("Set where nothing but a version label changes."),
});

const drift = z.object({
  resource: ref,
  field: z.string(),
  declared: z.string().optional(),
  live: z.string().optional(),
  manager: z.string().optional(),
  fate: z.enum(["overwritten", "self-healed", "kept"]),
});

const live = z.object({
  checked: z.boolean(),
  reason: z.string().optional(),
  drift: z.array(drift),
  ridesAlong: z
    .array(ref.extend({ action: z.enum(["create", "update", "prune"]) }))
    .describe("Earlier merged changes that the next sync also applies."),
  conditions: z.array(
    z.object({
      category: z.enum(["drift", "permissions", "runtime"]),
      resource: ref.optional(),
      message: z.string(),
      command: z.string().optional(),
    }),
  ),
});

const application = z.object({
  name: z.string(),
  instance: z.string(),
  environment: z.string(),
  previousEnvironment: z.string().optional().describe("Set where the change moves it out of this environment."),
  noEnvironment: z
    .literal(true)
    .optional()
    .describe("Set where it is in no environment, and `environment` is `default`."),
  basis: basisSchema.optional(),
  destination: z.object({ cluster: z.string(), namespace: z.string() }),
  change: z.enum(["added", "changed", "removed"]),
  checked: z.enum(["fully", "partly", "no"]),
  reason: z.string().optional().describe("Why it is not fully checked, and the remedy."),
  promotion: z.string().optional().describe("The branch that a promoter must write before this change syncs."),
  policy: z.object({ automated: z.boolean(), prune: z.boolean(), selfHeal: z.boolean(), assumed: z.boolean() }),
  sync,
  rollout: z
    .object({
      set: z.string(),
      step: z.number().optional().describe("Counts from 1. Absent when no step selects the Application."),
      steps: z.number(),
    })
    .optional()
    .describe("Its place in the `RollingSync` of its ApplicationSet."),
  revert: sync,
  goingBack: z.object({
    summary: z.string().describe("A few words, for a table cell."),
    consequences: z.array(revertConsequenceSchema).describe("What keeps the revert from being clean."),
    effects: z.array(z.string()),
    commands: z
      .array(z.string())
      .describe("They revert the whole change in Git, for every Application. Stop at a failure."),
    steps: revertStepsSchema.optional().describe("Those of the commands that are for this Application alone."),
  }),
  findings: z.array(finding),
  diffs: z.array(diff),
  images: z.array(versionChange),
  charts: z.array(versionChange),
  newImages: z.array(newImageSchema).optional().describe("Those that the change brings in, unless that check is off."),
  promoted: z.array(promotedSchema).optional().describe("Its new versions, where an environment comes before its own."),
  upgrade: upgradeSchema.optional().describe("Present when the version of a remote chart changes."),
  live: live.optional().describe("Present when live access is configured."),
});

export const planSchema = z.object({
  schemaVersion: z.literal(1),
  verdict: z.enum(["pass", "warn", "fail", "incomplete"]),
  risk: riskSchema,
  targetBranch: z.string(),
  commits: z.object({ base: z.string(), head: z.string() }),
  applications: z.array(application).describe("Only those that the change affects."),
  findings: z.array(finding).describe("Those of no one Application."),
  anyway: z
    .array(z.object({ name: z.string(), instance: z.string(), what: z.string() }))
    .optional()
    .describe(
      "With live access: what happens to Applications with or without this change. It has no part in the verdict or the risk.",
    ),
  assumptions: z.array(z.string()),
  silenced: z.array(z.object({ rule: z.string(), reason: z.string(), count: z.number() })),
  incomplete: z.boolean().describe("Some part of the change was not checked, whatever the verdict."),
  ledger: ledgerSchema.describe("What was seen of the change, and what was not."),
});

export type Plan = z.infer<typeof planSchema>;
export type Verdict = Plan["verdict"];
export type ApplicationPlan = z.infer<typeof application>;
export type Finding = z.infer<typeof finding>;

export type Sync = z.infer<typeof sync>;
export type Step = z.infer<typeof step>;
export type Phase = Step["phase"];
export type Action = Sync["resources"][number]["action"];
export type ResourceDiff = z.infer<typeof diff>;
export type VersionChange = z.infer<typeof versionChange>;
export type LiveReport = z.infer<typeof live>;
export type Drift = z.infer<typeof drift>;
