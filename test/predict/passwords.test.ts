import { describe, expect, test } from "vitest";
import { plan } from "../../src/plan/index.ts";
import { formats, renderReport } from "../../src/report/index.ts";
import { SECRET_VALUE } from "../lab/compare.ts";
import { runtime } from "../support/loading.ts";
import { application, chart, source } from "../support/manifests.ts";
import { type Files, Repository } from "../support/repository.ts";
import { AUTOMATED } from "./change.ts";

/** Every report of a change to an Application under a root, whose diff therefore shows its spec. */
async function reportsOf(base: Files, change: Files) {
  const repository = new Repository({ "root.yaml": application("root", source("apps"), AUTOMATED), ...base });
  repository.branch("change", change);
  const planned = await plan({ repo: repository.path, base: "main", head: "change", runtime: runtime() });
  const reports = await Promise.all(formats.map((format) => renderReport(planned, format)));
  expect(reports.join()).not.toMatch(SECRET_VALUE);
  return reports[formats.indexOf("terminal")];
}

const app = (from: object) => ({ "apps/db.yaml": application("db", from, AUTOMATED) });
const secret = (body: string) => `apiVersion: v1\nkind: Secret\nmetadata:\n  name: login\n${body}\n`;
const REMOTE = { repoURL: "https://charts.example.com", chart: "db", targetRevision: "1.0.0" };

describe("a password in an Application, whose chart is out of reach", () => {
  test.for<[string, (word: string) => object]>([
    [
      "valuesObject",
      (word) => ({ helm: { valuesObject: { auth: { rootPassword: word, existingSecret: "kept-name" } } } }),
    ],
    ["values", (word) => ({ helm: { values: `auth:\n  name: kept-name\n  api_key: "${word}" # rotated\n` } })],
    ["values on one line", (word) => ({ helm: { values: `{auth: {token: ${word}, user: kept-name}}` } })],
    ["a block", (word) => ({ helm: { values: `secretName: kept-name\nprivateKey: |\n  BEGIN\n  ${word}\n` } })],
    [
      "parameters",
      (word) => ({ helm: { releaseName: "kept-name", parameters: [{ name: "db.password", value: word }] } }),
    ],
    [
      "a list of variables",
      (word) => ({ helm: { values: `env:\n- name: kept-name\n- name: DB_PASS\n  value: ${word}\n` } }),
    ],
    ["a map of secrets", (word) => ({ helm: { valuesObject: { secrets: { name: "kept-name", STRIPE: word } } } })],
    ["a URL", (word) => ({ helm: { valuesObject: { url: `postgres://app:${word}@kept-name/db` } } })],
    ["a key that says nothing", (word) => ({ helm: { valuesObject: { seed: word, host: "kept-name" } } })],
    ["a plugin's variable", (word) => ({ plugin: { name: "kept-name", env: [{ name: "VAULT_TOKEN", value: word }] } })],
    ["a patch", (word) => ({ kustomize: { patches: [{ patch: secret(`stringData:\n  kept-name: ${word}`) }] } })],
  ])("%s", async ([, settings]) => {
    const version = (word: string) => app({ ...REMOTE, ...settings(word) });
    const added = await reportsOf({ "apps/README.md": "" }, version("canary-value-1"));
    expect(added).toContain("kept-name");
    expect(await reportsOf(version("canary-value-1"), version("canary-value-2"))).toMatch(/\+.*\(hidden/);
  });
});

test.for([
  ["inside a URL", "postgres://app:{{ .Values.word }}@{{ .Values.host }}/db"],
  ["inside a file", "'word={{ .Values.word }};host={{ .Values.host }}'"],
  ["hashed", "{{ .Values.word | sha256sum }}"],
])("a value that flows into a Secret %s is hidden, and its neighbours are not", async ([, text]) => {
  const version = (n: number) =>
    app(
      source("db", {
        helm: { valuesObject: { word: `canary-value-${n}`, host: `db-${n}.internal`, size: `large${n}` } },
      }),
    );
  const base = { ...chart("db", { size: "" }), "db/templates/login.yaml": secret(`stringData:\n  dsn: ${text}`) };
  expect(await reportsOf({ ...base, ...version(1) }, version(2))).toMatch(
    /\+ +host: db-2\.internal\n.*\+ +size: large2/s,
  );
});

test.for([
  "  stringData:\n    password: canary-value-2",
  "  password: canary-value-2",
  "  labels:\n    password: canary-value-2!",
  "  labels:\n    data:\n      word: Y2FuYXJ5LXZhbHVlLTI=",
  "stringData:\npassword: canary-value-2",
  "stringData: canary-value-2",
  "spec:\n  stringData:\n    password: canary-value-2",
  "data:\n  password: canary-value-2",
])("a misshapen Secret shows no value: %j", async (body) => {
  const base = { ...app(source("db")), "db/login.yaml": secret("stringData:\n  password: canary-value-1") };
  expect(await reportsOf(base, { "db/login.yaml": secret(body) })).toContain("login");
});

describe("a tool's error", () => {
  const kustomized = { ...app(source("db")), "db/kustomization.yaml": { resources: ["login.yaml"] } };
  const charted = { ...app(source("db")), ...chart("db") };

  test.for([
    "*canary-value-2",
    "*canary-value-2$tail",
    "!!int canary-value-2",
    "{canary-value-2: [}",
    "canary-value-2: x",
  ])("does not quote the password %s", async (word) => {
    const login = (value: string) => secret(`stringData:\n  password: ${value}`);
    const before = { "db/login.yaml": login("old") };
    expect(await reportsOf({ ...kustomized, ...before }, { "db/login.yaml": login(word) })).toMatch(/^FAIL/);
    expect(await reportsOf(charted, { "db/values.yaml": `auth:\n  password: ${word}\n` })).toMatch(/^FAIL/);
    expect(await reportsOf(charted, { "db/templates/login.yaml": login(word) })).toContain("login.yaml");
  });

  test("does not quote a parameter", async () => {
    const parameters = [{ name: "password", value: "canary-value-1" }];
    const base = { ...charted, ...app(source("db", { helm: { parameters } })) };
    const change = { "db/templates/check.yaml": '{{ fail (print "too weak: " .Values.password) }}' };
    expect(await reportsOf(base, change)).toContain("too weak: (hidden)");
  });

  test("keeps names, paths and template text", async () => {
    const values = { existingSecret: "database", secretKeyRef: { key: "host" }, auth: { password: "database" } };
    const change = { "db/templates/database.yaml": "{{ .Values.database.host }}" };
    const report = await reportsOf({ ...charted, "db/values.yaml": { tag: "v1", ...values } }, change);
    expect(report).toMatch(/templates\/database\.yaml.*<\.Values\.database\.host>/s);
  });
});
