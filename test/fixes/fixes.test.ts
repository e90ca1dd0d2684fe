import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { planWithFixes } from "../../src/plan/fixes/planning.ts";
import { SourceFile } from "../../src/plan/fixes/source.ts";
import { plan } from "../../src/plan/index.ts";
import { renderReport } from "../../src/report/index.ts";
import * as m from "../accuracy/random/manifests.ts";
import { web } from "../admission/policies.ts";
import { syncplan } from "../cli/run.ts";
import { bumped } from "../predict/change.ts";
import { sharedServer } from "../support/api-server.ts";
import { application, source } from "../support/manifests.ts";
import { AUTOMATED, app, findingOf, raised, requestFor } from "../support/planning.ts";
import { Link, Repository, tempFolder, writeFiles, yaml } from "../support/repository.ts";
import { FIXES } from "./cases.ts";

const servers = sharedServer();
const fixed = async (base, change) => (await planWithFixes(requestFor(base, change), servers)).plan;

test.for(Object.entries(FIXES))(
  "%s gets a patch, with which the change does what was meant",
  async ([, [rule, base, change, result]]) => {
    const request = requestFor(base, change);
    const before = (await planWithFixes(request, servers)).plan;
    const { patch, edits } = findingOf(before, rule);
    const git = (args, input) => execFileSync("git", ["-C", request.repo, ...args], { input });
    git(["checkout", "--quiet", "change"]);
    const read = (path) => readFileSync(join(request.repo, path), "utf8");
    const lines = read(edits[0].path).split(/(?<=\n)/);
    git(["apply"], patch);
    expect(read(edits[0].path)).toMatch(result);
    for (const { startLine, endLine, text } of edits.toReversed())
      lines.splice(startLine - 1, endLine - startLine + 1, text);
    expect(lines.join("")).toBe(read(edits[0].path));

    const after = await plan({ ...request, head: undefined }, servers);
    const written = ({ applications }) =>
      applications.flatMap(({ diffs }) => diffs.map(({ kind, name }) => `${kind}/${name}`));
    expect(raised(after)).toEqual([]);
    expect(written(after)).toEqual(expect.arrayContaining(written(before)));
    expect(after.applications.map(({ sync }) => [sync.trigger, sync.outcome])).toEqual([["automatic", "succeeds"]]);
  },
);

test("what two environments share is patched in the overlay that needs it", async () => {
  const overlay = (name, more = {}) => ({
    [`apps/${name}.yaml`]: application(name, source(name), AUTOMATED),
    [`${name}/kustomization.yaml`]: { resources: ["../base"], ...more },
  });
  const base = {
    "apps/web.yaml": null,
    "base/kustomization.yaml": { resources: ["job.yaml"] },
    "base/job.yaml": m.job("task"),
    ...overlay("stage"),
    ...overlay("prod"),
  };
  const result = await fixed(base, overlay("prod", { images: [{ name: "example.com/task", newTag: "2.0" }] }));
  const { edits, location } = findingOf(result, "immutable-field");
  expect([edits.map(({ path }) => path), location.path]).toEqual([
    ["prod/kustomization.yaml"],
    "prod/kustomization.yaml",
  ]);
  const [{ fixes }] = JSON.parse(await renderReport(result, "sarif")).runs[0].results;
  expect(fixes[0].artifactChanges[0].replacements[0].insertedContent.text).toContain("Force=true");
});

describe("a template that two environments share", () => {
  const environment = (name, secret) => ({
    [`apps/${name}.yaml`]: application(name, source("chart", { helm: { valueFiles: [`${name}.yaml`] } }), AUTOMATED),
    [`chart/${name}.yaml`]: { secret },
  });
  const templated = (manifest) => yaml(manifest).replace("NAME", "{{ .Values.secret }}");
  const hook = templated(m.annotate(m.use(m.job("migrate"), m.secret("NAME")), { [m.HOOK]: "PreSync" }));
  const base = {
    "apps/web.yaml": null,
    "chart/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
    "chart/templates/secret.yaml": templated(m.secret("NAME")),
    ...environment("stage", "new"),
    ...environment("prod", "old"),
  };

  test("is edited where the change brings its hook to both", async () => {
    const result = await fixed(base, { ...environment("prod", "new"), "chart/templates/migrate.yaml": hook });
    expect(findingOf(result, "hook-deadlock").editSummary).toMatch(/^Run Job `migrate` first in the Sync phase/);
  });

  test("is left alone where the change is to one of them", async () => {
    const result = await fixed({ ...base, "chart/templates/migrate.yaml": hook }, environment("prod", "new"));
    expect(findingOf(result, "hook-deadlock")).not.toHaveProperty("edits");
  });
});

describe("no edit is offered that", () => {
  test("gives someone a right", async () => {
    const role = { ...m.role("reader"), rules: [{ ...m.role("reader").rules[0], resourceName: ["a"] }] };
    const finding = findingOf(await fixed({ "web/web.yaml": web() }, { "web/role.yaml": role }), "unknown-field");
    expect([finding.fix, finding.edits]).toEqual(["Did you mean `resourceNames`?", undefined]);
  });

  test("would show a Secret's value", async () => {
    const secret =
      'apiVersion: v1\nkind: Secret\nmetadata: {name: login, annotations: {argocd.argoproj.io/sync-wave: "1"}}\nstringData: {main: canary-value}\n';
    const result = await fixed(
      { "web/web.yaml": web() },
      { "web/web.yaml": m.use(web(), m.secret("login")), "web/login.yaml": secret },
    );
    expect(raised(result)).toContain("error wave-deadlock");
    expect(JSON.stringify(result)).not.toContain("canary");
  });

  test("deletes a Deployment for its selector", async () => {
    const relabelled = JSON.parse(JSON.stringify(web()).replaceAll('"app"', '"name"'));
    const { edits, fix } = findingOf(
      await fixed({ "web/web.yaml": web() }, { "web/web.yaml": relabelled }),
      "immutable-field",
    );
    expect([edits, fix]).toEqual([undefined, expect.stringMatching(/downtime.*Take it off again/)]);
  });
});

test("`syncplan fix` edits the working tree, or prints the patch, and says what is left", async () => {
  const repository = new Repository({ ...app("web"), "web/job.yaml": m.job("task"), "web/data.yaml": m.claim("data") });
  writeFiles(repository.path, {
    "web/job.yaml": bumped(m.job("task")),
    "web/data.yaml": null,
    "web/web.yaml": web(1, { imagePulPolicy: "Always" }),
  });
  const untouched = repository.git("diff");
  const dry = await syncplan(repository, "fix --dry-run");
  expect([dry.stdout, repository.git("diff")]).toEqual([
    expect.stringMatching(/^--- a\/web\/job.yaml.*\+.*imagePullPolicy/s),
    untouched,
  ]);
  expect(await syncplan(repository, "fix")).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(
      /^Fixed.*Fixed.*Edited web.*Left for you:\n {2}error: PersistentVolumeClaim data is deleted/s,
    ),
  });
  repository.git("checkout", "web/data.yaml");
  expect(await syncplan(repository, "fix")).toMatchObject({ code: 0, stdout: "No error or warning is left.\n" });
});

test("`syncplan fix` writes through no link, and onto no other file than it planned", async () => {
  const repository = new Repository({ ...app("web"), "web/job.yaml": m.job("task") });
  repository.branch("change", { "web/job.yaml": bumped(m.job("task")) });
  const outside = tempFolder({ "job.yaml": bumped(m.job("task")) });
  writeFiles(repository.path, { "web/job.yaml": new Link(join(outside, "job.yaml")) });
  expect(await syncplan(repository, "fix --head change")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("web/job.yaml in the working tree"),
  });
  expect(readFileSync(join(outside, "job.yaml"), "utf8")).not.toContain("Force");
});

test.for([
  ["metadata: {name: a}\n", 'metadata: {name: a, annotations: {k: "1"}}\n'],
  [
    "metadata:\n    name: a # ours\n    labels: {}\n",
    'metadata:\n    name: a # ours\n    annotations:\n      k: "1"\n    labels: {}\n',
  ],
  ["metadata:\r\n  annotations:\r\n    k: '0'\r\n", 'metadata:\r\n  annotations:\r\n    k: "1"\r\n'],
  [
    "metadata:\n  annotations:\n    {{- toYaml .a | nindent 4 }}\n",
    'metadata:\n  annotations:\n    k: "1"\n    {{- toYaml .a | nindent 4 }}\n',
  ],
  [
    "---\n# empty\n---\nmetadata:\n  labels:\n    a: b",
    '---\n# empty\n---\nmetadata:\n  annotations:\n    k: "1"\n  labels:\n    a: b',
  ],
])("an edit keeps the style of %j", ([before, after]) => {
  const file = new SourceFile(before);
  expect(file.set(file.documents[0], ["metadata", "annotations", "k"], '"1"')).toBe(after);
});
