import { spawnSync } from "node:child_process";
import { connect } from "node:net";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { credentialFor } from "../../src/io/remote/credentials.ts";
import { isPrivateAddress } from "../../src/io/remote/guard.ts";
import { withForge } from "../../src/io/settings/settings.ts";
import { dataOf, LOOPBACK, renderOf, runtime, surveyOf } from "../support/loading.ts";
import { application, chart, configMap, plugin, source } from "../support/manifests.ts";
import { type Files, Link, Repository, tempFolder, yaml } from "../support/repository.ts";
import { basic, serve, serveFiles, serveGit } from "../support/servers.ts";

const UP = "../".repeat(12);
const app = (more: object = {}) => ({ "app.yaml": application("web", source("web", more)) });
const script = (text: string, env: Record<string, string> = {}) =>
  renderOf(
    { ...app({ plugin: { name: "p" } }), "web/a": "" },
    { env: { SYNCPLAN_PLUGINS: tempFolder(plugin("p", text)), ...env } },
  );
const saying = (command: string) => `printf '{"kind": "ConfigMap", "data": {"a": "%s"}}' "$(${command})"`;
const valuesAt = (url: string) => ({ ...chart("web"), ...app({ helm: { valueFiles: [`${url}/v.yaml`] } }) });

describe("files outside the checkout, with no sandbox to help", () => {
  const jsonnet = (expression: string) => ({ ...app(), "web/a.jsonnet": `{kind: "A", text: ${expression}}` });
  const kustomization = (content: object) => ({ ...app(), "web/kustomization.yaml": content });

  it.each<[string, (folder: string) => Files]>([
    ["a source path", (folder) => ({ "app.yaml": application("web", source(UP + folder)) })],
    ["a linked folder", (folder) => ({ ...app(), web: new Link(folder) })],
    ["a linked manifest", (folder) => ({ ...app(), "web/a.yaml": new Link(`${UP}${folder}/a.yaml`) })],
    [
      "a linked template",
      (folder) => ({ ...app(), ...chart("web"), "web/templates/a.yaml": new Link(`${folder}/a.yaml`) }),
    ],
    ["a values file", (folder) => ({ ...chart("web"), ...app({ helm: { valueFiles: [`${UP}${folder}/a.yaml`] } }) })],
    [
      "a values file URL",
      (folder) => ({ ...chart("web"), ...app({ helm: { valueFiles: [`file://${folder}/a.yaml`] } }) }),
    ],
    [
      "a file parameter's name",
      (folder) => ({
        ...chart("web"),
        ...app({ helm: { fileParameters: [{ name: `tag=${folder}/a.yaml,b`, path: "values.yaml" }] } }),
      }),
    ],
    [
      "a chart dependency",
      (folder) => ({
        ...app(),
        ...chart("web", {}, { dependencies: [{ name: "db", repository: `file://${folder}/db` }] }),
      }),
    ],
    ["a base", (folder) => kustomization({ resources: [UP + folder] })],
    ["a base in other letters", (folder) => kustomization({ ReSources: [UP + folder] })],
    ["a chart home", (folder) => kustomization({ helmGlobals: { chartHome: folder }, helmCharts: [{ name: "db" }] })],
    [
      "a repository on disk",
      (folder) => ({ "app.yaml": application("web", { repoURL: `file://${folder}`, path: "." }) }),
    ],
    ["an import", (folder) => jsonnet(`importstr "${folder}/a.yaml"`)],
    ["an escaped import", (folder) => jsonnet(`importstr "\\u002f${folder}/a.yaml"`)],
    ["an import after a text block", (folder) => jsonnet(`|||\n  "\n||| + importstr '${UP}${folder}/a.yaml' + ""`)],
    [
      "an import in a variable",
      (folder) => ({
        ...jsonnet('std.extVar("a")'),
        ...app({
          directory: { jsonnet: { extVars: [{ name: "a", code: true, value: `importstr "${folder}/a.yaml"` }] } },
        }),
      }),
    ],
  ])("are not read through %s", async (_, files) => {
    const outside = new Repository({
      "a.yaml": { ...configMap("canary"), tag: "canary" },
      "kustomization.yaml": { resources: ["a.yaml"] },
      ...chart("db", { tag: "canary" }),
    });
    const { applications } = await surveyOf(files(outside.path), { env: { SYNCPLAN_SANDBOX: "off", ...LOOPBACK } });
    const render = applications.find(({ name }) => name === "web")?.head?.renders.head;
    expect(render?.status).toMatch(/failed|unchecked/);
    expect(JSON.stringify(render)).not.toContain("canary");
  });
});

describe("renderers", () => {
  it("inherit no environment", async () => {
    vi.stubEnv("GITHUB_TOKEN", "canary");
    expect(dataOf(await script(saying("env | grep -c canary")))).toEqual({ a: "0" });
    vi.unstubAllEnvs();
  });

  it.each([
    ["sleep 600 & wait", { SYNCPLAN_RENDER_SECONDS: "1" }],
    ["yes", { SYNCPLAN_MAX_OUTPUT_MB: "1" }],
    ["for i in 1 2 3; do echo '{kind: Pod}'; echo ---; done", { SYNCPLAN_MAX_OBJECTS: "2" }],
  ])("are stopped past a limit: %s", async (text, env) => {
    expect(await script(text, env)).toMatchObject({
      status: "unchecked",
      reason: expect.stringContaining(Object.keys(env)[0] ?? ""),
    });
  });

  it.runIf(process.platform === "linux")("are stopped past the limit on memory", async () => {
    const files = { ...app(), ...chart("web"), "web/templates/b.yaml": '# {{ len (repeat 900000000 "x") }}' };
    expect(await renderOf(files, { env: { SYNCPLAN_RENDER_MEMORY_MB: "500" } })).toMatchObject({
      reason: expect.stringContaining("SYNCPLAN_RENDER_MEMORY_MB"),
    });
  });

  it("are not given a file past the limit on size", async () => {
    const render = await renderOf(
      { ...app(), "web/a.yaml": "#".repeat(20_000) },
      { env: { SYNCPLAN_MAX_FILE_MB: "0.01" } },
    );
    expect(render).toMatchObject({ status: "unchecked", reason: expect.stringContaining("`web/a.yaml` is larger") });
  });

  it("do not include plugins in a service with no sandbox, unless the operator opts in", async () => {
    const env = { SYNCPLAN_PLUGINS: tempFolder(plugin("p", "true")), SYNCPLAN_SANDBOX: "off" };
    const files = { ...app({ plugin: { name: "p" } }), "web/a": "" };
    expect(await renderOf(files, { runtime: runtime(env, "service") })).toMatchObject({
      reason: expect.stringContaining("without a sandbox"),
    });
    expect(
      await renderOf(files, { runtime: runtime({ ...env, SYNCPLAN_UNSANDBOXED_PLUGINS: "true" }, "service") }),
    ).toMatchObject({ status: "rendered" });
  });
});

describe.runIf(spawnSync("bwrap", ["--unshare-all", "--ro-bind", "/", "/", "true"]).status === 0)("bubblewrap", () => {
  it("hides the machine's files", async () => {
    const look = saying(`cat ${tempFolder({ a: "seen" })}/a || echo hidden`);
    expect([dataOf(await script(look)), dataOf(await script(look, { SYNCPLAN_SANDBOX: "off" }))]).toEqual([
      { a: "hidden" },
      { a: "seen" },
    ]);
  });

  it("gives a plugin the network only when the operator grants it", async () => {
    const { url, requests } = await serveFiles({ "/index.yaml": "apiVersion: v1\nentries: {}" });
    const add = `helm repo add a ${url} >&2`;
    expect(await script(add, LOOPBACK)).toMatchObject({ reason: expect.stringContaining("SYNCPLAN_NETWORK_PLUGINS") });
    expect(requests).toEqual([]);
    expect(await script(add, { ...LOOPBACK, SYNCPLAN_NETWORK_PLUGINS: "p" })).toMatchObject({ status: "rendered" });
  });
});

describe("downloads", () => {
  const service = (env: Record<string, string> = {}) => runtime({ SYNCPLAN_OFFLINE: "false", ...env }, "service");

  it("knows private addresses in every form", () => {
    expect(
      ["10.1.2.3", "169.254.1.1", "100.64.0.1", "::1", "::", "fd00::1", "fe80::1", "::ffff:127.0.0.1"].filter(
        (one) => !isPrivateAddress(one),
      ),
    ).toEqual([]);
    expect(["198.51.100.1", "2001:db8::1"].filter(isPrivateAddress)).toEqual([]);
  });

  it("refuses a private address unless it is listed, by any spelling", async () => {
    const { url, host, requests } = await serveFiles({ "/v.yaml": "tag: remote" });
    for (const spelling of ["127.0.0.1", "localhost", "0x7f.1"]) {
      const other = url.replace("127.0.0.1", spelling);
      for (const files of [
        valuesAt(other),
        { "app.yaml": application("web", { repoURL: `${other}/a/b`, path: "." }) },
      ]) {
        expect(await renderOf(files, { runtime: service() })).toMatchObject({
          reason: expect.stringContaining("private address"),
        });
      }
    }
    expect(requests).toEqual([]);
    expect(dataOf(await renderOf(valuesAt(url), { runtime: service({ SYNCPLAN_PRIVATE_HOSTS: host }) }))).toEqual({
      tag: "remote",
    });
  });

  it("obeys the allow list, by path and along a redirect", async () => {
    const other = await serveFiles({ "/v.yaml": "tag: remote" });
    const { url, host } = await serve((_, response) =>
      response.writeHead(302, { location: `${other.url}/v.yaml` }).end(),
    );
    const options = { runtime: service({ SYNCPLAN_ALLOWED_SOURCES: `${host}/ours` }) };
    expect(await renderOf(valuesAt(`${url}/ours/../theirs`), options)).toMatchObject({
      reason: expect.stringMatching(/` is not an allowed source/),
    });
    expect(await renderOf(valuesAt(`${url}/ours`), options)).toMatchObject({
      reason: expect.stringContaining("redirected"),
    });
    expect(other.requests).toEqual([]);
  });

  it("goes through the operator's proxy", async () => {
    const { url, host } = await serveFiles({ "/v.yaml": "tag: remote" });
    const proxy = await serve((_, response) => response.writeHead(405).end());
    const tunnels: unknown[] = [];
    proxy.server.on("connect", (request, socket) => {
      tunnels.push(request.url);
      const upstream = connect(Number(new URL(url).port), "127.0.0.1").on("error", () => {});
      socket.on("error", () => {}).write("HTTP/1.1 200 OK\r\n\r\n");
      socket.pipe(upstream).pipe(socket);
    });
    expect(dataOf(await renderOf(valuesAt(url), { env: { ...LOOPBACK, HTTP_PROXY: proxy.url } }))).toEqual({
      tag: "remote",
    });
    expect(tunnels).toEqual([host]);
  });

  it("stops a download past the limit", async () => {
    const { url } = await serveFiles({ "/v.yaml": "#".repeat(50_000) });
    expect(await renderOf(valuesAt(url), { env: { ...LOOPBACK, SYNCPLAN_MAX_DOWNLOAD_MB: "0.01" } })).toMatchObject({
      reason: expect.stringContaining("larger"),
    });
  });

  it("matches a credential's prefix only at a slash, and never over plain HTTP", () => {
    const credentials = [{ url: "https://git.example.com/acme", prefix: true }];
    const urls = [
      "https://git.example.com/acme/a",
      "https://git.example.com/acme-corp/a",
      "https://git.example.com.test/acme/a",
      "http://git.example.com/acme/a",
    ];
    expect(urls.filter((url) => credentialFor(credentials, url))).toEqual(urls.slice(0, 1));
  });

  it("lets one repository read another only where the operator allows it, whatever the cache holds", async () => {
    const root = tempFolder();
    const commit = new Repository(
      { "a.yaml": yaml(configMap("a", { a: "private" })) },
      { path: join(root, "acme/vault") },
    ).git("rev-parse", "HEAD");
    const { url, host } = await serveGit(root, basic("bot", "s3cret"));
    const env = { SYNCPLAN_CACHE_DIR: tempFolder(), SYNCPLAN_CROSS_REPOSITORY: `${host}/acme/trusted=${host}/acme/*` };
    const as = (
      name: string,
      files: Files = {
        "app.yaml": application("web", { repoURL: `${url}/acme/vault`, path: ".", targetRevision: commit }),
      },
    ) =>
      renderOf(files, {
        url: `${url}/acme/${name}`,
        runtime: withForge(service(env), url, { username: "bot", password: "s3cret" }),
      });
    expect(dataOf(await as("trusted"))).toEqual({ a: "private" });
    expect(await as("other")).toMatchObject({
      status: "unchecked",
      reason: expect.stringContaining("SYNCPLAN_CROSS_REPOSITORY"),
    });
    const byUrl = application(
      "web",
      source("web", { repoURL: `${url}/acme/other`, helm: { valueFiles: [`${url}/acme/vault/HEAD`] } }),
    );
    expect(await as("other", { ...chart("web"), "app.yaml": byUrl })).toMatchObject({
      reason: expect.stringContaining("401"),
    });
  });
});
