import { execFileSync, spawn } from "node:child_process";
import { createVerify, generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { withForge } from "../../src/io/settings/settings.ts";
import { dataOf, helm, LOOPBACK, loadBranch, named, renderOf, runtime } from "../support/loading.ts";
import { application, argoSecret, chart, configMap, source } from "../support/manifests.ts";
import { Repository, tempFolder, writeFiles } from "../support/repository.ts";
import { basic, serve, serveFiles, serveGit } from "../support/servers.ts";

const SSHD = "/usr/sbin/sshd";
const reading = (repoURL: string) => ({ "app.yaml": application("web", source("base", { repoURL })) });
const keyring = (...objects: object[]) => ({ ...LOOPBACK, SYNCPLAN_CREDENTIALS: tempFolder({ "all.yaml": objects }) });

function sharedRepository() {
  const root = tempFolder();
  const files = { "base/a.yaml": configMap("a", { a: "1" }), "base/kustomization.yaml": { resources: ["a.yaml"] } };
  return { root, shared: new Repository(files, { path: join(root, "acme/shared") }) };
}

describe.skipIf(!process.env.CI && !existsSync(SSHD))("SSH", () => {
  async function serveSsh() {
    const folder = tempFolder();
    const keyOf = (name: string) => {
      execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", join(folder, name)]);
      return readFileSync(join(folder, `${name}.pub`), "utf8");
    };
    const hostKey = keyOf("host");
    writeFiles(folder, { authorized: keyOf("user") });
    const { server, host } = await serve(() => {});
    await once(server.close(), "close");
    const port = host.split(":")[1];
    // As root, sshd wants the folder that its service would have made.
    if (userInfo().uid === 0) mkdirSync("/run/sshd", { recursive: true });
    const options = [
      `ListenAddress=${host}`,
      `AuthorizedKeysFile=${folder}/authorized`,
      "StrictModes=no",
      "PidFile=none",
      "PasswordAuthentication=no",
    ];
    const sshd = spawn(SSHD, [
      "-D",
      "-e",
      "-f",
      "/dev/null",
      "-h",
      join(folder, "host"),
      ...options.flatMap((one) => ["-o", one]),
    ]);
    onTestFinished(() => void sshd.kill());
    await once(sshd.stderr, "data");
    const url = `ssh://${userInfo().username}@${host}${sharedRepository().shared.path}`;
    const knownHosts = configMap("argocd-ssh-known-hosts-cm", { ssh_known_hosts: `[127.0.0.1]:${port} ${hostKey}` });
    return { url, knownHosts, sshPrivateKey: readFileSync(join(folder, "user"), "utf8") };
  }

  it("checks the host against Argo CD's list, unless the Secret says not to", async () => {
    const { url, knownHosts, sshPrivateKey } = await serveSsh();
    const secret = (more = {}) => argoSecret("repository", { url, sshPrivateKey, ...more });
    expect(await renderOf(reading(url), { env: keyring(secret()) })).toMatchObject({
      cause: { kind: "unknown-host-key" },
    });
    expect(dataOf(await renderOf(reading(url), { env: keyring(secret(), knownHosts) }))).toEqual({ a: "1" });
    expect(dataOf(await renderOf(reading(url), { env: keyring(secret({ insecure: "true" })) }))).toEqual({ a: "1" });
  });
});

describe("a GitHub App", () => {
  it.each([
    ["its installation", { githubAppInstallationID: "7" }],
    ["the repository's installation", {}],
  ])("gets a token for %s", async (_, installation) => {
    const { privateKey, publicKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
    const api = await serve(({ method, url, headers }, response) => {
      const [header, claims = "", signature = ""] = headers.authorization?.slice("Bearer ".length).split(".") ?? [];
      const isSigned = createVerify("RSA-SHA256")
        .update(`${header}.${claims}`)
        .verify(publicKey, signature, "base64url");
      if (!isSigned || JSON.parse(Buffer.from(claims, "base64url").toString()).iss !== "42")
        response.writeHead(401).end();
      else if (url === "/repos/acme/shared/installation") response.end('{"id": 7}');
      else if (`${method} ${url}` === "POST /app/installations/7/access_tokens")
        response.writeHead(201).end('{"token": "t"}');
      else response.writeHead(404).end();
    });
    const { url } = await serveGit(sharedRepository().root, basic("x-access-token", "t"));
    const secret = argoSecret("repo-creds", {
      url: `${url}/acme`,
      githubAppID: "42",
      githubAppPrivateKey: String(privateKey.export({ type: "pkcs1", format: "pem" })),
      githubAppEnterpriseBaseUrl: api.url,
      ...installation,
    });
    expect(dataOf(await renderOf(reading(`${url}/acme/shared`), { env: keyring(secret) }))).toEqual({ a: "1" });
  });
});

describe("a Secret that cannot be used", () => {
  it.each([{ sshPrivateKey: "key" }, { useAzureWorkloadIdentity: "true" }])(
    "with %o hides no other login",
    async (fields) => {
      const { url } = await serveGit(sharedRepository().root, basic("bot", "s3cret"));
      const settings = runtime(keyring(argoSecret("repo-creds", { url: `${url}/acme`, ...fields })));
      const withToken = withForge(settings, url, { username: "bot", password: "s3cret" });
      expect(dataOf(await renderOf(reading(`${url}/acme/shared`), { runtime: withToken }))).toEqual({ a: "1" });
    },
  );
});

describe("a client certificate", () => {
  function certificate() {
    const folder = tempFolder();
    const subject = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"];
    execFileSync(
      "openssl",
      ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", "key", "-out", "cert", ...subject],
      { cwd: folder, stdio: "ignore" },
    );
    return { cert: readFileSync(join(folder, "cert"), "utf8"), key: readFileSync(join(folder, "key"), "utf8") };
  }

  function mutualTls() {
    const server = certificate();
    const client = certificate();
    return {
      tls: { ...server, ca: client.cert, requestCert: true },
      authority: configMap("argocd-tls-certs-cm", { "127.0.0.1": server.cert }),
      fields: { tlsClientCertData: client.cert, tlsClientCertKey: client.key },
    };
  }

  it("opens a Git repository that a private authority vouches for", async () => {
    const { tls, authority, fields } = mutualTls();
    const url = `${(await serveGit(sharedRepository().root, undefined, tls)).url}/acme/shared`;
    const secret = argoSecret("repository", { url, ...fields });
    for (const lacking of [keyring(secret), keyring(authority)])
      expect(await renderOf(reading(url), { env: lacking })).toMatchObject({ status: "unchecked" });
    expect(dataOf(await renderOf(reading(url), { env: keyring(secret, authority) }))).toEqual({ a: "1" });
  });

  it("opens a chart repository", async () => {
    const { tls, authority, fields } = mutualTls();
    const folder = tempFolder(chart("db"));
    await helm(folder, "package", "db");
    await helm(folder, "repo", "index", ".");
    const files = ["index.yaml", "db-1.0.0.tgz"].map((name) => [`/${name}`, readFileSync(join(folder, name))]);
    const { url } = await serveFiles(Object.fromEntries(files), undefined, tls);
    const app = { "app.yaml": application("web", { repoURL: url, chart: "db", targetRevision: "1.0.0" }) };
    const secret = argoSecret("repository", { type: "helm", url, ...fields });
    for (const lacking of [keyring(secret), keyring(authority)])
      expect(await renderOf(app, { env: lacking })).toMatchObject({ status: "unchecked" });
    expect(dataOf(await renderOf(app, { env: keyring(secret, authority) }))).toEqual({ tag: "v1" });
  });
});

describe("a submodule", () => {
  /** The change moves it to a commit that edits what one of two Applications reads. */
  async function bumped() {
    const { root, shared } = sharedRepository();
    const commits = [shared.git("rev-parse", "HEAD"), shared.commit({ "base/a.yaml": configMap("a", { a: "2" }) })];
    const { url } = await serveGit(root, basic("bot", "s3cret"));
    const repoURL = `${url}/acme/gitops.git`;
    const repository = new Repository(
      {
        ".gitmodules": '[submodule "shared"]\n\tpath = vendor/shared\n\turl = ../shared\n',
        "apps.yaml": ["web", "other"].map((name) => application(name, source(name, { repoURL }))),
        "web/kustomization.yaml": { resources: ["../vendor/shared/base"] },
        "other/a.yaml": configMap("a"),
      },
      { url: repoURL },
    );
    for (const [index, branch] of ["main", "change"].entries()) {
      repository.git("checkout", "--quiet", "-B", branch);
      repository.git("update-index", "--add", "--cacheinfo", `160000,${commits[index]},vendor/shared`);
      repository.git("commit", "--quiet", "--message=Move the submodule");
    }
    return { repository, secret: argoSecret("repo-creds", { url, username: "bot", password: "s3cret" }) };
  }

  it("is rendered at each side's commit", async () => {
    const { repository, secret } = await bumped();
    const inputs = await loadBranch(repository, { env: keyring(secret) });
    const { base, head } = named(inputs, "web");
    expect([dataOf(base?.renders.base), dataOf(head?.renders.head)]).toEqual([{ a: "1" }, { a: "2" }]);
    expect(inputs.paths).toMatchObject([{ path: "vendor/shared/base/a.yaml", readBy: ["default/web"] }]);
  });

  it("leaves only its readers unchecked when it is out of reach", async () => {
    const inputs = await loadBranch((await bumped()).repository, { env: LOOPBACK });
    expect(named(inputs, "web").head?.renders.head).toMatchObject({
      reason: expect.stringContaining("SYNCPLAN_CREDENTIALS"),
    });
    expect(named(inputs, "other").selection).toBe("untouched");
  });
});

describe("Git LFS", () => {
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${"a".repeat(64)}\nsize 12345\n`;
  const web = { "app.yaml": application("web", source("web")), ...chart("web") };

  it("leaves a chart unchecked when its subchart is only a pointer", async () => {
    expect(await renderOf({ ...web, "web/charts/db-1.0.0.tgz": pointer })).toMatchObject({
      status: "unchecked",
      cause: { kind: "git-lfs", path: "web/charts/db-1.0.0.tgz" },
    });
  });

  it("does not excuse a broken template because of a picture", async () => {
    const files = { ...web, "web/logo.png": pointer, "web/templates/broken.yaml": "{{ fail" };
    expect(await renderOf(files)).toMatchObject({ status: "failed" });
  });
});
