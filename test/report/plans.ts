import {
  type ApplicationPlan,
  type Finding,
  type Plan,
  planSchema,
  type ResourceDiff,
  type Sync,
} from "../../src/model/plan.ts";
import { rules } from "../../src/predict/index.ts";

export const ref = (kind: string, name: string, namespace = "") => ({ group: "", kind, namespace, name });

/** What stands before a comment's first fold. */
export const unfolded = (comment: string) => comment.replace(/<details[\s\S]*/, "");

export function finding(fields: Partial<Finding> = {}): Finding {
  const words = { title: "A title", message: "A message.", fix: "A fix." };
  const traits = rules.find(({ id }) => id === fields.rule)?.traits;
  return { rule: "a-rule", traits, severity: "warning", cause: "a-cause", id: "an-id", ...words, ...fields };
}

export function sync(fields: Partial<Sync> = {}): Sync {
  return { trigger: "automatic", outcome: "succeeds", resources: [], steps: [], applied: [], prunable: [], ...fields };
}

export function diff(name: string, patch: string): ResourceDiff {
  return { ...ref("Deployment", name), change: "changed", hook: false, folded: 0, patch };
}

export function application(name: string, environment: string, fields: Partial<ApplicationPlan> = {}): ApplicationPlan {
  return {
    ...{ name, environment, instance: "default", change: "changed", checked: "fully" },
    destination: { cluster: "in-cluster", namespace: name },
    policy: { automated: true, prune: true, selfHeal: false, assumed: false },
    ...{ sync: sync(), revert: sync(), findings: [], diffs: [], images: [], charts: [] },
    ...fields,
    goingBack: { summary: "restores it", consequences: [], effects: [], commands: [], ...fields.goingBack },
  };
}

export function plan(verdict: Plan["verdict"], applications: ApplicationPlan[], fields: Partial<Plan> = {}): Plan {
  const commits = { base: "1".repeat(40), head: "3f9c2ab".padEnd(40, "0") };
  const rest = {
    risk: { level: { pass: "low", warn: "medium", fail: "high", incomplete: "high" }[verdict], reasons: [] },
    findings: [],
    assumptions: [],
    silenced: [],
    incomplete: verdict === "incomplete",
    ledger: { paths: [], applications: [], gaps: [] },
  };
  return planSchema.parse({
    schemaVersion: 1,
    verdict,
    targetBranch: "main",
    commits,
    applications,
    ...rest,
    ...fields,
  });
}

/** Stage and prod hang for one cause, and get the same edit among values of their own. */
export function twoEnvironments(): Plan {
  const hanging = (environment: string, replicas: number) =>
    application(`payments-${environment}`, environment, {
      sync: sync({ outcome: "hangs", resources: [{ ...ref("Deployment", "api"), action: "update" }] }),
      diffs: [diff("api", `@@ -1,2 +1,2 @@\n replicas: ${replicas}\n spec:\n-  image: api:1\n+  image: api:2`)],
      findings: [
        finding({
          severity: "error",
          message: `It waits in namespace ${environment}-ns.`,
          commands: [`argocd app terminate-op payments-${environment}`],
        }),
      ],
      goingBack: {
        ...{ summary: "clean", effects: [], commands: ["git revert"] },
        steps: { before: [], roots: [], after: [`argocd app sync payments-${environment}`] },
      },
    });
  return plan("fail", [hanging("prod", 30), hanging("stage", 11)]);
}

/** Every field of a Plan in use. `text` wraps each piece that a repository could have written. */
export function fullPlan(text = (value: string) => value): Plan {
  const [job, secret] = [ref("Job", text("db-migrate")), ref("Secret", text("db-v2"))];
  const [api, flags] = [ref(text("Deployment"), text("api")), ref("ConfigMap", text("legacy-flags"))];
  const patch = (replicas: number) =>
    text(`@@ -9,3 +9,3 @@\n   replicas: ${replicas}\n   containers:\n-    - image: api:1.4.2\n+    - image: api:1.5.0`);
  const images = [{ name: text("api"), from: text("1.4.2"), to: text("1.5.0") }];
  const stage = application(text("payments-stage"), text("stage"), {
    images,
    charts: [{ name: text("redis"), from: text("19.0.1"), to: text("20.0.0") }],
    diffs: [{ ...diff(api.name, patch(1)), folded: 2 }],
    findings: [finding({ severity: "note", cause: "old", title: text("An old ConfigMap stays") })],
    sync: sync({
      resources: [
        { ...api, action: "update" },
        { ...flags, action: "delete" },
      ],
      steps: [
        {
          phase: "Sync",
          wave: 0,
          state: "done",
          resources: [
            { ...api, hook: false },
            { ...flags, hook: false, prune: true },
          ],
        },
      ],
    }),
    live: { checked: false, reason: text("Argo CD answered 403."), drift: [], ridesAlong: [], conditions: [] },
  });
  const prod = application(text("payments-prod"), text("prod"), {
    images,
    diffs: [diff(api.name, patch(3))],
    sync: sync({
      trigger: "manual",
      outcome: "hangs",
      resources: [
        { ...secret, action: "create" },
        { ...api, action: "update" },
        { ...flags, action: "orphan" },
        { ...ref("PersistentVolumeClaim", text("ledger")), action: "orphan" },
      ],
      prunable: [flags],
      applied: [ref("ServiceAccount", text("migrator"))],
      steps: [
        {
          phase: "PreSync",
          wave: -1,
          state: "done",
          resources: [{ ...ref("ServiceAccount", text("migrator")), hook: true }],
        },
        { phase: "PreSync", wave: 0, state: "hangs", resources: [{ ...job, hook: true, blocks: true }] },
        {
          phase: "Sync",
          wave: 0,
          state: "not-reached",
          resources: [
            { ...secret, hook: false },
            { ...api, hook: false },
          ],
        },
      ],
    }),
    goingBack: {
      summary: text("terminate the operation first"),
      effects: [text("The migration stays.")],
      commands: [text("git revert HEAD")],
      steps: { before: [], roots: [], after: [text("argocd app sync web")] },
    },
    findings: [
      finding({
        ...{
          rule: text("hook-deadlock"),
          severity: "error",
          resource: job,
          title: text("Job `db-migrate` cannot start"),
        },
        message: text("It runs in PreSync and reads Secret `db-v2`, which this change first creates in Sync."),
        fix: text("Make the Secret a PreSync hook in an earlier wave."),
        location: { path: text("chart/templates/migrate job.yaml"), line: 31 },
        chain: [text("Job `db-migrate` waits for Secret `db-v2`"), text("Sync waits for PreSync")],
        snippet: text("argocd.argoproj.io/hook: PreSync"),
        commands: [text("kubectl describe job db-migrate")],
      }),
    ],
    live: {
      checked: true,
      drift: [
        {
          resource: api,
          field: text("spec.replicas"),
          declared: text("3"),
          live: text("5"),
          manager: text("kubectl"),
          fate: "overwritten",
        },
      ],
      ridesAlong: [{ ...ref("Service", text("metrics")), action: "create" }],
      conditions: [
        {
          category: "runtime",
          resource: api,
          message: text("CrashLoopBackOff"),
          command: text("kubectl logs deploy/api"),
        },
      ],
    },
  });
  const unchecked = application(text("vault"), text("lab"), {
    checked: "no",
    reason: text("Plugin `avp` is unknown."),
    sync: sync({ outcome: "unknown", why: text("outside its window") }),
  });
  return plan("fail", [stage, unchecked, prod], {
    targetBranch: text("main"),
    incomplete: true,
    assumptions: [text("Argo CD 3.4 is assumed.")],
    silenced: [{ rule: text("job-without-deadline"), reason: text("We watch our Jobs"), count: 4 }],
  });
}
