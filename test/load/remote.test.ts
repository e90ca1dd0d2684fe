import { spawn, spawnSync } from "node:child_process";
import { hash } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { pack } from "../../src/io/remote/archive.ts";
import { dataOf, helm, LOOPBACK, loadChange, named, renderOf } from "../support/loading.ts";
import { application, argoSecret, chart, configMap, source } from "../support/manifests.ts";
import { Repository, tempFolder, yaml } from "../support/repository.ts";
import { basic, serve, serveFiles, serveGit } from "../support/servers.ts";

const VERSIONS = { "1.0.0": { tag: "one", replicas: 1 }, "1.1.0": { tag: "two", replicaCount: 1 } };
const online = { env: LOOPBACK };
const app = (repoURL: string, targetRevision: string, more: object = {}) => ({
  "app.yaml": application("web", { repoURL, chart: "db", targetRevision, ...more }),
});
const withLogin = (fields: Record<string, string>, type = "repository") => ({
  env: {
    ...LOOPBACK,
    SYNCPLAN_CREDENTIALS: tempFolder({
      "a.yaml": argoSecret(type, { username: "bot", password: "s3cret", ...fields }),
    }),
  },
});

/** A chart repository as Helm makes one. */
async function packaged() {
  const folder = tempFolder(
    Object.assign(
      {},
      ...Object.entries(VERSIONS).map(([version, values]) => chart(`${version}/db`, values, { version })),
    ),
  );
  await helm(folder, "package", "1.0.0/db", "1.1.0/db");
  await helm(folder, "repo", "index", ".");
  const names = ["index.yaml", "db-1.0.0.tgz", "db-1.1.0.tgz"];
  return {
    folder,
    files: Object.fromEntries(
      names.map((name): [string, Buffer | string] => [`/${name}`, readFileSync(join(folder, name))]),
    ),
  };
}

describe("chart repositories", () => {
  it("renders both versions of a bump, and flags the override that is lost", async () => {
    const { url } = await serveFiles((await packaged()).files);
    const helmBlock = { helm: { valuesObject: { replicas: 3 } } };
    const inputs = await loadChange(app(url, "1.0.0", helmBlock), app(url, "~1.1", helmBlock), online);
    const { base, head } = named(inputs, "web");
    expect([dataOf(base?.renders.base).tag, dataOf(head?.renders.head).tag]).toEqual(["one", "two"]);
    expect(head?.renders.head).toMatchObject({
      sources: [{ follows: "floating", charts: [{ name: "db", version: "1.1.0" }] }],
    });
    expect(inputs.problems).toMatchObject([
      { rule: "dropped-value", message: expect.stringContaining("no longer reads `replicas`") },
    ]);
  });

  it("does the same for a dependency", async () => {
    const { url } = await serveFiles((await packaged()).files);
    const wrapper = (version: string) => ({
      ...chart("web", {}, { dependencies: [{ name: "db", version, repository: url }] }),
      "web/values.yaml": { db: { tag: "own", replicas: 3 } },
    });
    const inputs = await loadChange(
      { ...wrapper("1.0.0"), "app.yaml": application("web", source("web")) },
      wrapper("1.1.0"),
      online,
    );
    expect(dataOf(named(inputs, "web").head?.renders.head)).toEqual({ tag: "own", replicaCount: "1" });
    expect(inputs.problems).toMatchObject([
      { message: expect.stringContaining("`db.replicas`"), location: { path: "web/values.yaml", line: 3 } },
    ]);
  });

  it("fails a version that does not exist", async () => {
    expect(await renderOf(app((await serveFiles((await packaged()).files)).url, "9.0.0"), online)).toMatchObject({
      status: "failed",
      cause: "revision",
    });
  });

  it("keeps an exact version, and resolves a range again", async () => {
    const { files } = await packaged();
    const [index, { url, requests }] = [files["/index.yaml"] ?? "", await serveFiles(files)];
    const cached = { env: { ...LOOPBACK, SYNCPLAN_CACHE_DIR: tempFolder() } };
    files["/index.yaml"] = yaml({ entries: { db: [{ version: "1.0.0", urls: ["db-1.0.0.tgz"] }] } });
    expect(dataOf(await renderOf(app(url, "1.*"), cached)).tag).toBe("one");
    files["/index.yaml"] = index;
    expect(dataOf(await renderOf(app(url, "1.*"), cached)).tag).toBe("two");
    requests.length = 0;
    expect([dataOf(await renderOf(app(url, "1.0.0"), cached)).tag, requests]).toEqual(["one", []]);
  });

  it("retries an outage, and calls a lasting one not checked", async () => {
    const { files } = await packaged();
    let failures = 1;
    const { url } = await serve((request, response) =>
      failures-- > 0 ? response.writeHead(503).end() : response.end(files[request.url ?? ""]),
    );
    expect(dataOf(await renderOf(app(url, "1.0.0"), online)).tag).toBe("one");
    failures = 9;
    expect(await renderOf(app(url, "1.0.0"), online)).toMatchObject({
      status: "unchecked",
      reason: expect.stringContaining("503"),
    });
  });

  it("sends a credential to its own host, and not along a redirect", async () => {
    const { files } = await packaged();
    const storage = await serveFiles(files);
    const { url } = await serve((request, response) =>
      request.headers.authorization === basic("bot", "s3cret")
        ? response.writeHead(302, { location: storage.url + request.url }).end()
        : response.writeHead(401).end(),
    );
    expect(await renderOf(app(url, "1.0.0"), online)).toMatchObject({
      reason: expect.stringContaining("SYNCPLAN_CREDENTIALS"),
    });
    expect(dataOf(await renderOf(app(url, "1.0.0"), withLogin({ type: "helm", url }))).tag).toBe("one");
    expect(storage.requests.map(({ headers }) => headers.authorization)).toEqual([undefined, undefined]);
  });

  it("passes a credential on to the archive's host only with passCredentials", async () => {
    const { files } = await packaged();
    const storage = await serveFiles(files, basic("bot", "s3cret"));
    const index = String(files["/index.yaml"]).replaceAll("- db-", `- ${storage.url}/db-`);
    const { url } = await serveFiles({ "/index.yaml": index }, basic("bot", "s3cret"));
    const login = withLogin({ type: "helm", url });
    expect(await renderOf(app(url, "1.0.0"), login)).toMatchObject({ cause: { kind: "access-denied" } });
    expect(dataOf(await renderOf(app(url, "1.0.0", { helm: { passCredentials: true } }), login)).tag).toBe("one");
  });

  it("reads one chart of an index whose others are too many to expand", async () => {
    const { files } = await packaged();
    const others = `  a:\n  - &big {description: R&D *tools*}\n${"  - *big\n".repeat(10_001)}`;
    const { url } = await serveFiles({
      ...files,
      "/index.yaml": String(files["/index.yaml"]).replace("entries:\n", `entries:\n${others}`),
    });
    expect(dataOf(await renderOf(app(url, "1.x"), online)).tag).toBe("two");
  });

  it("reads a local folder in a repository's place, offline, with values from here", async () => {
    const url = "https://charts.example.com";
    const sources = [
      { repoURL: url, chart: "db", targetRevision: "1.x", helm: { valueFiles: ["$v/db.yaml"] } },
      source("", { ref: "v" }),
    ];
    const env = { SYNCPLAN_LOCAL_REPOSITORIES: `${url}=${(await packaged()).folder}` };
    const inputs = await loadChange(
      { "app.yaml": application("web", sources), "db.yaml": "" },
      { "db.yaml": { tag: "own" } },
      { env },
    );
    expect(dataOf(named(inputs, "web").head?.renders.head)).toEqual({ tag: "own", replicaCount: "1" });
  });
});

describe("Git repositories and URLs", () => {
  async function shared(authorization?: string) {
    const root = tempFolder();
    const repository = new Repository(
      { "base/a.yaml": configMap("a", { a: "1" }), "base/kustomization.yaml": { resources: ["a.yaml"] } },
      { path: join(root, "acme/shared") },
    );
    repository.git("tag", "-a", "-m", "One", "v1");
    const first = repository.git("rev-parse", "HEAD");
    repository.commit({ "base/a.yaml": configMap("a", { a: "2" }) });
    const server = await serveGit(root, authorization);
    return { repository, first, repoURL: `${server.url}/acme/shared`, ...server };
  }

  it("tells a file from a repository as Kustomize does, not by its spelling", async () => {
    const { repository, repoURL } = await shared();
    repository.commit({ "v/1.30/kustomization.yaml": { resources: ["../../base"] } });
    const content = yaml(configMap("a", { a: "file" }));
    const files = await serveFiles({ "/latest": content, "/files/a.yaml/raw?ref=main": content });
    const dataAt = async (resource: string) =>
      dataOf(
        await renderOf(
          { "app.yaml": application("web", source("web")), "web/kustomization.yaml": { resources: [resource] } },
          online,
        ),
      ).a;
    expect(await dataAt(`${repoURL}/v/1.30`)).toBe("2");
    expect(await dataAt(`${repoURL}/base?version=v1`)).toBe("1");
    expect(await dataAt(`${files.url}/latest`)).toBe("file");
    expect(await dataAt(`${files.url}/files/a.yaml/raw?ref=main`)).toBe("file");
  });

  it("reads a private one at a branch, a tag and a commit, and resolves the branch again", async () => {
    const { repository, repoURL, first, url } = await shared(basic("bot", "s3cret"));
    const at = (targetRevision: string) => ({
      "app.yaml": application("web", { repoURL, path: "base", targetRevision }),
    });
    expect(await renderOf(at("main"), online)).toMatchObject({ status: "unchecked" });
    const options = {
      env: { ...withLogin({ url: `${url}/acme` }, "repo-creds").env, SYNCPLAN_CACHE_DIR: tempFolder() },
    };
    for (const [revision, a] of [
      ["HEAD", "2"],
      [first.slice(0, 8), "1"],
      ["v1", "1"],
      [first, "1"],
    ])
      expect(dataOf(await renderOf(at(revision), options))).toEqual({ a });
    repository.commit({ "base/a.yaml": configMap("a", { a: "3" }) });
    expect(dataOf(await renderOf(at("main"), options))).toEqual({ a: "3" });
    expect(await renderOf(at("gone"), options)).toMatchObject({ status: "failed", cause: "revision" });
  });

  it("fetches a kustomization's bases, files and charts beforehand", async () => {
    const { repoURL } = await shared();
    const { url } = await serveFiles({ ...(await packaged()).files, "/b.yaml": yaml(configMap("b", { b: "1" })) });
    const kustomization = {
      resources: [`${repoURL}//base?ref=v1`, `${url}/b.yaml`],
      helmCharts: [{ name: "db", repo: url, version: "1.0.0", releaseName: "db" }],
    };
    const files = { "app.yaml": application("web", source("web")), "web/kustomization.yaml": kustomization };
    expect(dataOf(await renderOf(files, online))).toEqual({ a: "1", b: "1", tag: "one", replicas: "1" });
    expect(
      await renderOf({
        ...files,
        "web/kustomization.yaml": { ...kustomization, resources: [...kustomization.resources, "c.yaml"] },
        "web/c.yaml": configMap("c"),
      }),
    ).toMatchObject({ documents: [{}], reason: expect.stringContaining("offline") });
  });

  it("fetches a values file by URL", async () => {
    const { url } = await serveFiles({ "/v.yaml": "tag: remote" });
    expect(
      dataOf(
        await renderOf(
          {
            ...chart("web"),
            "app.yaml": application("web", source("web", { helm: { valueFiles: [`${url}/v.yaml`] } })),
          },
          online,
        ),
      ),
    ).toEqual({ tag: "remote" });
  });
});

describe.skipIf(!process.env.CI && spawnSync("docker-registry", ["--version"]).error)("OCI registries", () => {
  async function registry() {
    const config = { version: "0.1", storage: { inmemory: {} }, http: { addr: "127.0.0.1:0" } };
    const child = spawn("docker-registry", ["serve", join(tempFolder({ "config.yml": config }), "config.yml")], {
      stdio: ["ignore", "ignore", "pipe"],
    });
    onTestFinished(() => void child.kill());
    let log = "";
    child.stderr.on("data", (chunk) => (log += chunk));
    while (!/listening on [\d.:]+/.test(log)) await once(child.stderr, "data");
    const host = /listening on ([\d.:]+)/.exec(log)?.[1];
    const { folder } = await packaged();
    for (const version of Object.keys(VERSIONS))
      await helm(folder, "push", `db-${version}.tgz`, `oci://${host}/charts`, "--plain-http");
    return host;
  }

  it("pulls a chart by range, as a chart and as an OCI source", async () => {
    const host = await registry();
    expect(dataOf(await renderOf(app(`${host}/charts`, "<1.1.0"), online)).tag).toBe("one");
    expect(
      dataOf(await renderOf(app(`oci://${host}/charts/db`, "^1.0.0", { chart: undefined, path: "." }), online)).tag,
    ).toBe("two");
    expect(await renderOf(app(`${host}/charts`, "2.0.0"), online)).toMatchObject({
      status: "failed",
      cause: "revision",
    });
  });

  it("pulls plain manifests", async () => {
    const api = `http://${await registry()}/v2/manifests-of-web`;
    const push = async (mediaType: string, body: Buffer) => {
      const digest = `sha256:${hash("sha256", body)}`;
      const upload = (await fetch(`${api}/blobs/uploads/`, { method: "POST" })).headers.get("location");
      await fetch(`${upload}&digest=${digest}`, { method: "PUT", body });
      return { mediaType, digest, size: body.length };
    };
    const mediaType = "application/vnd.oci.image.manifest.v1+json";
    const layer = await push(
      "application/vnd.oci.image.layer.v1.tar+gzip",
      await pack([["./k8s/a.yaml", Buffer.from(yaml(configMap("a", { a: "1" })))]]),
    );
    const body = JSON.stringify({
      schemaVersion: 2,
      mediaType,
      config: await push("application/vnd.oci.image.config.v1+json", Buffer.from("{}")),
      layers: [layer],
    });
    await fetch(`${api}/manifests/stable`, { method: "PUT", body, headers: { "content-type": mediaType } });
    const repoURL = api.replace("http", "oci").replace("/v2", "");
    expect(dataOf(await renderOf(app(repoURL, "stable", { chart: undefined, path: "k8s" }), online))).toEqual({
      a: "1",
    });
  });

  it("trades a credential for a token, on another host", async () => {
    const behind = await registry();
    const tokens = await serveFiles({ "/token?scope=pull": '{"token": "t"}' }, basic("bot", "s3cret"));
    const realm = `${tokens.url.replace("127.0.0.1", "localhost")}/token`;
    const { host } = await serve(async ({ url = "", headers }, response) => {
      if (headers.authorization !== "Bearer t")
        response.writeHead(401, { "www-authenticate": `Bearer realm="${realm}",scope="pull"` }).end();
      else
        response.end(
          Buffer.from(
            await (await fetch(`http://${behind}${url}`, { headers: { accept: headers.accept ?? "" } })).arrayBuffer(),
          ),
        );
    });
    expect(await renderOf(app(`${host}/charts`, "1.0.0"), online)).toMatchObject({ status: "unchecked" });
    expect(
      dataOf(
        await renderOf(app(`${host}/charts`, "1.0.0"), {
          env: {
            ...withLogin({ type: "helm", url: `${host}/charts`, enableOCI: "true" }).env,
            SYNCPLAN_ALLOWED_SOURCES: "127.0.0.1,localhost",
          },
        }),
      ).tag,
    ).toBe("one");
  });
});
