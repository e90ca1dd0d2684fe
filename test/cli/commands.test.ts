import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { parseAllDocuments } from "yaml";
import { environment, LOOPBACK } from "../support/loading.ts";
import { application, applicationSet, chart, configMap, source } from "../support/manifests.ts";
import { Repository, tempFolder, writeFiles } from "../support/repository.ts";
import { main, syncplan } from "./run.ts";

const files = {
  "apps.yaml": [
    application("plain", source("plain")),
    application("web-prod", source("web"), { syncPolicy: { automated: {} } }),
  ],
  "plain/a.yaml": "apiVersion: example.com/v1\nkind: Counter\nmetadata: {name: a}\nspec: {start: 9007199254740993}",
  ...chart("web"),
};

describe("plan", () => {
  it.each([
    [{ "web/values.yaml": { tag: "v2" } }, "pass", 0],
    [{ "web/templates/b.yaml": "{{ if }}" }, "fail", 1],
    [{ "plain/helmfile.yaml": { releases: [] } }, "incomplete", 2],
  ])("plans the working tree, and exits by the verdict: %#", async (edits, verdict, code) => {
    const repository = new Repository(files);
    writeFiles(repository.path, edits);
    const result = await syncplan(repository, "plan --format json");
    expect([JSON.parse(result.stdout).verdict, result.code, result.stderr]).toEqual([verdict, code, ""]);
  });

  it("plans under a limit on processor time that is lower than its own", async () => {
    const repository = new Repository(files);
    writeFiles(repository.path, { "web/values.yaml": { tag: "v2" } });
    const limited = ["-c", 'ulimit -t 300 && exec "$@"', "sh", process.execPath, main, "plan"];
    expect(execFileSync("sh", limited, { cwd: repository.path, env: environment(), encoding: "utf8" })).toMatch(
      /^PASS/,
    );
  });

  it.each([
    ["gate:\u00a0{blockIncomplete: false}\nignore: []\n", ".syncplan.yaml:1: a no-break space"],
    ["gate:\n\u00a0\u00a0blockIncomplete: false\n", ".syncplan.yaml:2: a no-break space"],
    ["```yaml\nignore: []\n```\n", ".syncplan.yaml:1: this is a Markdown fence"],
  ])("names the slip in the pasted configuration %j", async (text, words) => {
    const repository = new Repository(files);
    expect(
      (await syncplan(repository, `plan --config ${join(tempFolder({ ".syncplan.yaml": text }), ".syncplan.yaml")}`))
        .stderr,
    ).toContain(words);
  });

  it("colours its text only where asked", async () => {
    const repository = new Repository(files);
    repository.branch("change", { "web/values.yaml": { tag: "v2" } });
    expect((await syncplan(repository, "plan --head change")).stdout).toMatch(/^PASS.*web-prod/s);
    expect((await syncplan(repository, "plan --head change", { FORCE_COLOR: "1" })).stdout).toContain("\u001b[");
  });

  it.each([
    ["plan --base nope", 'syncplan: unknown ref "nope"'],
    ["plan --config gone.yaml", "syncplan: gone.yaml cannot be read"],
    ["plan --repo gone", "syncplan: gone cannot be read as a Git repository"],
    ["plan --format pdf", "Allowed choices are terminal"],
    ["render --app wep-prod", 'Did you mean "web-prod"?'],
  ])("refuses %s with a sentence and no stack", async (args, words) => {
    const result = await syncplan(new Repository(files), args);
    expect(result).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(words) });
    expect(result.stderr).not.toMatch(/^\s+at /m);
  });
});

describe("render", () => {
  it("prints every Application, those that fail too", async () => {
    const { stdout, stderr, code } = await syncplan(
      new Repository({ ...files, "web/templates/b.yaml": "{{ if }}" }),
      "render --format json",
    );
    expect(JSON.parse(stdout).applications).toMatchObject([
      { name: "plain", instance: "default", checked: "fully" },
      { checked: "no", manifests: [] },
    ]);
    expect(stdout).toContain('"start":9007199254740993');
    expect([code, stderr]).toEqual([1, expect.stringContaining("web/templates/b.yaml:1: ")]);
  });

  it("prints chosen Applications as YAML", async () => {
    const { stdout } = await syncplan(new Repository(files), "render --app web-prod");
    expect(parseAllDocuments(stdout).map((document) => document.toJS())).toEqual([configMap("web", { tag: "v1" })]);
  });

  it("trusts a private certificate authority only when given it", async () => {
    const folder = tempFolder();
    const request =
      "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
    execFileSync("openssl", request.split(" "), { cwd: folder, stdio: "ignore" });
    const [key, cert] = ["key", "cert"].map((name) => readFileSync(join(folder, name)));
    const server = createServer({ key, cert }, (_, response) => response.end("tag: private")).listen(0, "127.0.0.1");
    onTestFinished(() => void server.close());
    await once(server, "listening");
    const valueFiles = [`https://127.0.0.1:${(server.address() as AddressInfo).port}/v.yaml`];
    const repository = new Repository({
      ...chart("web"),
      "app.yaml": application("web", source("web", { helm: { valueFiles } })),
    });
    expect((await syncplan(repository, "render", LOOPBACK)).stderr).toContain("SELF_SIGNED");
    expect(
      (await syncplan(repository, "render", { ...LOOPBACK, NODE_EXTRA_CA_CERTS: join(folder, "cert") })).stdout,
    ).toContain('"private"');
  });
});

describe("doctor", () => {
  it("lists what it found and skipped, and drafts the clusters", async () => {
    const sets = [
      applicationSet(
        [{ clusters: { selector: { matchLabels: { tier: "edge" } } } }],
        "{{name}}-{{metadata.annotations.zone}}",
        "plain",
      ),
      { ...applicationSet([{ pullRequest: {} }], "a", "web"), metadata: { name: "previews" } },
    ];
    const { stdout, code } = await syncplan(new Repository({ ...files, "sets.yaml": sets }), "doctor", {
      SYNCPLAN_SANDBOX: "off",
    });
    for (const words of [
      "✓ helm",
      "! No sandbox",
      "3 Applications in",
      "✓ web-prod (prod, apps.yaml)",
      "Skipped ApplicationSet `previews`",
      "tier: edge\n    annotations:\n      zone: ",
    ])
      expect(stdout).toContain(words);
    expect(code).toBe(0);
  });

  it("fails on a bad configuration, and not for want of a repository", async () => {
    expect(await syncplan(new Repository({ ".syncplan.yaml": "rots: []" }), "doctor")).toMatchObject({
      code: 1,
      stdout: expect.stringContaining(".syncplan.yaml:1"),
    });
    expect(await syncplan({ path: tempFolder() }, "doctor")).toMatchObject({ code: 0 });
  });
});
