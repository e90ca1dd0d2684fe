// One change for each kind of fix, and for each kind of file that it can lie in.
import * as m from "../accuracy/random/manifests.ts";
import { web } from "../admission/policies.ts";
import { bumped } from "../predict/change.ts";
import { chart } from "../support/manifests.ts";
import { app } from "../support/planning.ts";
import { yaml } from "../support/repository.ts";

const WEB = "web/web.yaml";
const hook = (manifest, phase) => m.annotate(manifest, { [m.HOOK]: phase });
const migration = () => hook(m.use(m.job("migrate"), m.configMap("settings")), "PreSync");
const mounting = () => m.use(web(1, {}, { strategy: { type: "Recreate" } }), m.claim("data"));
const scaler = m.object("autoscaling/v2", "HorizontalPodAutoscaler", "api", {
  spec: { scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: "api" }, maxReplicas: 3 },
});
const plain = (...added) => [{ [WEB]: web() }, { [WEB]: bumped(web()), "web/new.yaml": added }];
const changing = (container) => [
  { [WEB]: [web(), m.configMap("settings")] },
  { [WEB]: [web(1, container), m.configMap("settings")] },
];
const deploymentTemplate = (container) =>
  yaml(web())
    .replace("name: web", "name: {{ .Release.Name }}\n  {{- /* ours */}}")
    .replace(/( +)image: .*\n/, `$&$1${container}\n`);

/** [rule, base, change, what the fixed files then hold]. */
export const FIXES = {
  "a hook's deadlock": [
    "hook-deadlock",
    ...plain(migration(), m.configMap("settings")),
    /hook: Sync\n.*sync-wave: "-1".*sync-wave: "-2"/s,
  ],
  "a wave's deadlock": [
    "wave-deadlock",
    ...plain(m.use(m.deployment("api"), m.configMap("settings")), m.inWave(m.configMap("settings"), 1)),
    /sync-wave: "0"/,
  ],
  "a claim that is awaited too early": [
    "claim-not-bound",
    { [WEB]: web(1, {}, { strategy: { type: "Recreate" } }) },
    { [WEB]: mounting(), "web/new.yaml": m.inWave(m.claim("data"), -1) },
    /sync-wave: "0"/,
  ],
  "an autoscaler that is awaited too early": [
    "autoscaler-target-missing",
    ...plain(m.inWave(structuredClone(scaler), -1), m.deployment("api")),
    /sync-wave: "0"/,
  ],
  "a missing namespace": [
    "missing-namespace",
    { [WEB]: web() },
    { ...app("api", { syncPolicy: { automated: {} } }), "api/a.yaml": m.deployment("api") },
    /syncOptions: \[CreateNamespace=true\]/,
  ],
  "a CRD that an operator has yet to make": [
    "missing-crd",
    ...plain(
      m.object("templates.gatekeeper.sh/v1", "ConstraintTemplate", "owners", {
        spec: { crd: { spec: { names: { kind: "Owners" } } } },
      }),
      m.object("constraints.gatekeeper.sh/v1beta1", "Owners", "all", { spec: {} }),
    ),
    /SkipDryRunOnMissingResource=true.*sync-wave: "1"|sync-wave: "1".*SkipDryRunOnMissingResource=true/s,
  ],
  "an object that is too large": [
    "annotation-too-large",
    ...plain(m.object("v1", "ConfigMap", "large", { data: { text: "x".repeat(300_000) } })),
    /sync-options: ServerSideApply=true/,
  ],
  "a changed Job": [
    "immutable-field",
    { [WEB]: m.job("task") },
    { [WEB]: bumped(m.job("task")) },
    /sync-options: "Force=true,Replace=true"/,
  ],
  "a misspelt field": ["unknown-field", ...changing({ imagePulPolicy: "Always" }), /imagePullPolicy: Always/],
  "a misspelt choice": ["invalid-manifest", ...changing({ imagePullPolicy: "Allways" }), /imagePullPolicy: Always/],
  "a misspelt name": [
    "undeclared-reference",
    ...changing({ envFrom: [{ configMapRef: { name: "setings" } }] }),
    /configMapRef:\s+name: settings/,
  ],
  "a number that should be a string": [
    "invalid-manifest",
    ...changing({ env: [{ name: "PORT", value: 8080 }] }),
    /value: "8080"/,
  ],
  "a word that YAML takes for true": [
    "invalid-manifest",
    { [WEB]: web() },
    { [WEB]: yaml(web(1, { env: [{ name: "DEBUG", value: "word" }] })).replace("value: word", "value: yes") },
    /value: "yes"/,
  ],
  "a number from a template": [
    "invalid-manifest",
    { ...chart("web", { port: 80 }), "web/templates/web.yaml": deploymentTemplate("workingDir: /") },
    {
      "web/templates/web.yaml": deploymentTemplate(
        "env:\n            - name: PORT\n              value: {{ .Values.port }}",
      ),
    },
    /\{\{- \/\* ours \*\/\}\}.*value: "\{\{ .Values.port \}\}"/s,
  ],
  "a misspelt value": [
    "unused-value",
    {
      ...chart("web", { replicas: 1 }),
      ...app("web", { source: { ...app("web")["apps/web.yaml"].spec.source, helm: { valueFiles: ["prod.yaml"] } } }),
      "web/prod.yaml": "{}\n",
    },
    { "web/prod.yaml": "\uFEFF# Ours\r\nreplcas: 3 # for the sale\r\n" },
    /^\uFEFF# Ours\r\nreplicas: 3 # for the sale\r\n$/,
  ],
  "a manifest that is not listed": [
    "not-deployed",
    { [WEB]: web(), "web/kustomization.yaml": "resources:\n- web.yaml # first\n\nnamePrefix: our-\n" },
    { "web/service.yaml": m.service("web") },
    /^resources:\n- web.yaml # first\n- service.yaml\n\nnamePrefix/,
  ],
};
