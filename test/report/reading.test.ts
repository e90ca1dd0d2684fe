// Whole plans of small repositories, for what a review must not repeat.
import { expect, test } from "vitest";
import { plan } from "../../src/plan/index.ts";
import { renderReport } from "../../src/report/index.ts";
import { surveyOf } from "../support/loading.ts";
import { application, applicationSet, configMap, deployment, source } from "../support/manifests.ts";
import { app, raised, requestFor } from "../support/planning.ts";

const planOf = (base, change) => plan(requestFor(base, change, { SYNCPLAN_API_SERVER: "off" }));

const tools = ["mail", "wiki", "chat"];
const namespace = (name) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } });
const folders = {
  ...app("root", { source: source("sets") }),
  "web/a.yaml": configMap("a"),
  ...Object.fromEntries(
    tools.map((name) => [
      `${name}/all.yaml`,
      [namespace(name), deployment(name, { securityContext: { privileged: true } })],
    ]),
  ),
};

function set(name, spec = {}) {
  const made = applicationSet([{ list: { elements: tools.map((tool) => ({ tool })) } }], name, "{{tool}}");
  Object.assign(made.spec.template.spec, { syncPolicy: { automated: { prune: true } } }, spec);
  made.spec.template.spec.destination.namespace = "{{tool}}";
  return { "sets/tools.yaml": made };
}

test("a renaming is one finding, which says that data is lost", async () => {
  const result = await planOf({ ...folders, ...set("{{tool}}") }, set("tools-{{tool}}"));
  expect(new Set(raised(result))).toEqual(new Set(["warning application-deleted"]));
  const comment = await renderReport(result, "markdown");
  expect(comment.match(/^(- )?⚠️/gm)).toHaveLength(1);
  expect(comment).toMatch(/renames `chat` to `tools-chat`[\s\S]*Namespace `\w+` with its data/);
});

test("a setting of Argo CD that bears on no Application reaches none", async () => {
  const settings = (data) => ({ "argocd/params.yaml": configMap("argocd-cmd-params-cm", data) });
  const base = { ...app("argocd"), "web/a.yaml": configMap("a"), ...settings({}) };
  const { ledger } = await planOf(base, settings({ "applicationsetcontroller.enable.progressive.syncs": "false" }));
  expect(ledger.applications.map(({ id }) => id)).toEqual(["default/argocd"]);
});

test("a set's ignore rule must match in one of its Applications, not in each", async () => {
  const ignoring = (name) =>
    set("{{tool}}", { ignoreDifferences: [{ kind: "Namespace", name, jsonPointers: ["/metadata/labels"] }] });
  const base = {
    ...folders,
    ...set("{{tool}}"),
    "wiki/all.yaml": configMap("wiki"),
    "chat/all.yaml": configMap("chat"),
  };
  expect(raised(await planOf(base, ignoring("mail")))).toEqual([]);
  expect(raised(await planOf(base, ignoring("typo")))).toContain("warning ignore-matches-nothing");
});

test.for([
  [["media/tv", "home/lights", "development/git"], []],
  [
    ["web/stage", "web/prod", "a", "b", "c"],
    ["stage", "prod"],
  ],
  [
    ["prod/web", "prod/db", "a"],
    ["prod", "prod"],
  ],
])("of the folders %j, these are environments: %j", async ([paths, environments]) => {
  const { applications } = await surveyOf({
    "apps.yaml": paths.map((path, i) => application(`app${i}`, source(path))),
  });
  expect(applications.filter(({ noEnvironment }) => !noEnvironment).map(({ environment }) => environment)).toEqual(
    environments,
  );
});

test("a bump of a subchart that is out of reach is not said to change nothing", async () => {
  const chart = (version) => ({
    "web/Chart.yaml": {
      apiVersion: "v2",
      name: "web",
      version: "1.0.0",
      dependencies: [{ name: "engine", version, repository: "https://charts.example.com" }],
    },
  });
  const result = await planOf({ ...chart("1.0.0"), "web/templates/a.yaml": configMap("a") }, chart("2.0.0"));
  expect(await renderReport(result, "markdown")).toContain("| `web` | unknown | unknown | not checked | not checked |");
});
