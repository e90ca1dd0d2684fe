// What Kubernetes takes as text, and what the author writes and does not get.
import { plan } from "../../src/plan/index.ts";
import * as m from "../accuracy/random/manifests.ts";
import { AUTOMATED, predict } from "../predict/change.ts";
import { custom, web, withPod } from "../predict/objects.ts";
import { application, chart, source } from "../support/manifests.ts";
import { app, requestFor } from "../support/planning.ts";

const inFiles = (base, change) => () => plan(requestFor(base, change, { SYNCPLAN_API_SERVER: "off" }));
const holding = (kind, name, text) =>
  m.object("v1", kind, "conf", { [kind === "Secret" ? "stringData" : "data"]: { [name]: text } });
const editing =
  (name, before, after, kind = "ConfigMap") =>
  () =>
    predict([holding(kind, name, before)], [holding(kind, name, after)]);
const alerting = (expr) => () =>
  predict(
    [web],
    [web, custom("monitoring.coreos.com/v1", "PrometheusRule", "web", { groups: [{ rules: [{ expr }] }] })],
  );
const panel = (expr, type = "prometheus") =>
  JSON.stringify({ panels: [{ datasource: { type }, targets: [{ expr }] }] });
const querying = (expr, type?) => editing("board.json", panel("up", type), panel(expr, type));
const checking = (script) =>
  inFiles(
    { "web/web.yaml": web, "argocd/cm.yaml": m.object("v1", "ConfigMap", "argocd-cm", { data: {} }) },
    {
      "argocd/cm.yaml": m.object("v1", "ConfigMap", "argocd-cm", {
        data: { "resource.customizations.health.example.com_Widget": script },
      }),
    },
  );
const setting = (line, old = "1.0.0") => {
  const [key] = line.split(":");
  return inFiles(chart("web", { [key]: old }), { "web/values.yaml": `${line}\n` });
};
const DEPENDENCIES = [
  { name: "db", version: "1.0.0" },
  { name: "cache", version: "1.0.0", repository: "https://charts.example.com" },
];
const besideMissing = (values) =>
  inFiles(
    {
      ...chart("web", { tag: "v1" }, { dependencies: DEPENDENCIES }),
      ...chart("web/charts/db"),
      "apps/web.yaml": application("web", source("web", { helm: { valueFiles: ["prod.yaml"] } }), AUTOMATED),
      "web/prod.yaml": "{}",
    },
    { "web/prod.yaml": values },
  );
const OVERLAY = { "web/web.yaml": web, "web/kustomization.yaml": "resources:\n- web.yaml\n# - later.yaml\n" };
const fromRegistry = (repoURL) =>
  inFiles(
    { "web/web.yaml": web },
    { "apps/db.yaml": application("db", { repoURL, chart: "db", targetRevision: "1.0.0" }, AUTOMATED) },
  );
const recursing = (recurse) =>
  inFiles(
    { "web/web.yaml": web },
    {
      "apps/db.yaml": application("db", source("db", { directory: { recurse } }), AUTOMATED),
      "db/base/db.yaml": m.configMap("db"),
    },
  );

const kustomizing = (lines, more = {}) =>
  inFiles(OVERLAY, { "web/kustomization.yaml": `resources:\n- web.yaml\n${lines}\n`, ...more });
const patching = (name, patch = "- {op: add, path: /spec/replicas, value: 3}") =>
  kustomizing(`patches:\n- path: patch.yaml\n  target: {kind: Deployment, name: ${name}}`, { "web/patch.yaml": patch });
const CONFIG_MAP = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: conf\ndata:\n  a: b\n";
const appending = (lines, old = "") =>
  inFiles({ "web/conf.yaml": CONFIG_MAP + old }, { "web/conf.yaml": CONFIG_MAP + old + lines });

const asking = (resources) => () => predict([web], [withPod({}, { resources })]);

const running = (container) => () => predict([web], [withPod({}, container)]);

export const CONTENTS = {
  "mangled-value": {
    flags: {
      "an image with an empty tag": [running({ image: "acme/web:" }), /no valid name of an image/],
      "an image with two tags": [running({ image: "acme/web:v1:v2" }), /no valid name of an image/],
      "a value that was not set": [running({ args: ["--host=%!s(<nil>).example.com"] }), /`printf`/],
      "a merge conflict in a file": [
        editing("a.conf", "a\n", "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n"),
        /conflict/,
      ],
    },
    passes: {
      "an image with a port, a tag and a digest": running({
        image: `example.com:5000/a/web:v1@sha256:${"0".repeat(64)}`,
      }),
      "a policy's pattern for images": () =>
        predict(
          [web],
          [web, custom("example.com/v1", "Check", "tags", { pattern: { containers: [{ image: "!*:latest" }] } })],
        ),
      "an image that Istio fills in": running({ image: "auto" }),
      "a script that looks for a missing value": editing("a.sh", "true\n", 'test "$A" != "<no value>"\n'),
    },
  },
  "wrong-unit": {
    flags: {
      "memory in thousandths": [asking({ limits: { memory: "512m" } }), /Did you mean `512Mi`/],
      "memory with no unit": [asking({ limits: { memory: 512 } }), /512 bytes/],
      "a request for hundreds of cores": [asking({ requests: { cpu: "500" } }), /Did you mean `500m`/],
    },
    passes: {
      "memory as the API server spells 1.2Gi": asking({ limits: { memory: "1288490188800m" } }),
      "memory in bytes": asking({ limits: { memory: 536870912 } }),
      "a large machine's cores": asking({ requests: { cpu: 96 } }),
    },
  },
  "repeated-key": {
    flags: {
      "a second block in a manifest": [appending("data:\n  c: d\n"), /line 7 replaces the one on line 5/],
      "a template that lacks a separator": [
        inFiles(chart("web"), {
          "web/templates/two.yaml": CONFIG_MAP + CONFIG_MAP.replace("conf\n", "{{ .Release.Name }}-b\n"),
        }),
        /`metadata` appears twice. In the output/,
      ],
      "a value that is set again below": [setting("tag: v2\ntag: v1", "v1"), /`tag` appears twice/],
    },
    passes: {
      "the same value twice": appending("  a: b\n"),
      "a key that was there twice already": appending("  c: d\n", "  a: c\n"),
    },
  },
  "invalid-embedded-file": {
    flags: {
      "JSON that is printed twice": [editing("a.json", '{"a": 1}', '{"a": 1}\n {"a": 1}'), /not valid JSON/],
      "TOML under another ending": [editing("agent.conf", "[[inputs.cpu]]\n", "[[inputs.cpu]]\na = 'b\n"), /TOML/],
      "TOML with a key twice": [editing("a.toml", "a = 1\n", "a = 1\na = 2\n"), /TOML.*line 2/],
      "XML with an open element": [editing("a.xml", "<a><b/></a>", "<a><b></a>"), /not valid XML/],
      "YAML with no such name": [editing("config", "a:\n  b: 1\n", "a:\n  b: 1\n c: 2\n"), /not valid YAML/],
      "a Secret's file, and quotes nothing": [
        editing("a.yaml", "a: 1\n", "a: 1\ncanary: [\n", "Secret"),
        /^(?!.*canary).*line/s,
      ],
    },
    passes: {
      "a file that did not parse before": editing("a.json", "{a: 1}", "{a: 2,}"),
      "a template": editing("a.json", '{"a": 1}', '{"a": {{ .a }}, "b": $PORT}'),
      "CRLF and a byte order mark": editing("a.json", '{"a": 1}', '\uFEFF{\r\n"a": 2}\r\n'),
      "a key that overrides a merged one": editing("a.yaml", "a: 1\n", "a: &a {b: 1}\nc: {<<: *a, b: 2}\n"),
    },
  },
  "invalid-query": {
    flags: {
      "a rate with no range": [alerting("rate(errors) > 0"), /rate needs a range/],
      "a rule with no operand": [alerting("rate(errors[5m]) >"), /ends too early/],
      "a panel with a bracket too few": [querying('sum(rate(up{job="$job"}[$__rate_interval])'), /no partner/],
    },
    passes: {
      "a sound rule": alerting('sum by (job) (rate(errors{code=~"5.."}[5m])) > 1'),
      "Grafana's variables": querying("topk($n, rate(up[$__rate_interval]))"),
      "a query for Loki": querying('{app="web"} |= "error" | json', "loki"),
    },
  },
  "health-check-fails": {
    flags: {
      "a script that does not compile": [checking("if obj.status then return {}"), /does not compile/],
      "a script that needs a status": [checking("return {status = obj.status.phase}"), /has no status/],
    },
    passes: {
      "a careful script": checking(
        'if obj.status ~= nil then return {status = obj.status.phase} end\nreturn {status = "Progressing"}',
      ),
      "a script that never ends": checking("while true do end"),
      "a script that asks for what we withhold": checking("return {message = os.date()}"),
    },
  },
  "coerced-value": {
    flags: {
      "a tag that only gains a zero": [setting("tag: 1.10", 1.1), /`1.10` is deployed as `1.1`/],
      "a tag in a file with old line ends": [setting("tag: 1.10\rname: web"), /`1.10` is deployed/],
      "a date": [setting("build: 20240101"), /2.0240101e\+07/],
      "a word where words stood": [setting("logLevel: off", "warn"), /`false`/],
      "a country": [setting("country: NO"), /`false`/],
    },
    passes: {
      "a quoted tag": setting('tag: "1.10"'),
      "a ratio": setting("ratio: 0.50"),
      "a switch": setting("enabled: yes", false),
    },
  },
  "unused-value": {
    flags: {
      "a slip for a subchart in Git, beside one out of reach": [besideMissing("db: {tga: v2}\n"), /`db.tga`/],
      "an image that no manifest has": [kustomizing("images: [{name: acme/wbe, newTag: v2}]"), /`acme\/wbe`/],
      "a patch for a target that is not there": [patching("wbe"), /`Deployment wbe`/],
    },
    passes: {
      "a value for the one out of reach": besideMissing("cache: {size: 2}\n"),
      "a patch for its target": patching("web"),
      "a patch for a pattern": patching("db-.*"),
      "a patch that deletes what may be there": patching(
        "db",
        "kind: Deployment\nmetadata: {name: db}\n$patch: delete",
      ),
    },
  },
  "not-deployed": {
    flags: {
      "a manifest in a folder of a kustomization": [
        inFiles(OVERLAY, { "web/more/db.yml": m.configMap("db") }),
        /does not list/,
      ],
      "a folder beside a deployed one": [
        inFiles(
          { "apps/web.yaml": application("web", source("teams/web"), AUTOMATED), "teams/web/web.yaml": web },
          { "teams/db/db.yaml": m.configMap("db") },
        ),
        /No Application reads `teams\/db\/db.yaml`/,
      ],
    },
    passes: {
      "a manifest that is commented out": inFiles(OVERLAY, { "web/later.yaml": m.configMap("db") }),
      "a checked-in build": inFiles(OVERLAY, {
        "web/web.yaml": [web, m.service("web")],
        "web/built.yaml": [web, m.service("web")],
      }),
      "an example": inFiles(OVERLAY, { "web/secret.example.yaml": m.secret("db") }),
      "a folder with its Application": inFiles(OVERLAY, { ...app("db"), "db/db.yaml": m.configMap("db") }),
    },
  },
  "renders-nothing": {
    flags: { "a folder that needs `recurse`": [recursing(false), /no manifest/] },
    passes: { "the same with it": recursing(true) },
  },
  "chart-name-ignored": {
    flags: { "a registry's folder": [fromRegistry("oci://registry.example.com/charts"), /ignores `chart`/] },
    passes: {
      "the chart's own address": fromRegistry("oci://registry.example.com/charts/db"),
      "an address with no scheme": fromRegistry("registry.example.com/charts"),
    },
  },
};
