// A real container registry on loopback, behind a token service of ours.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { createSign, hash, X509Certificate } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { tempFolder, writeFiles } from "./repository.ts";
import { basic, serve } from "./servers.ts";

export const lacksRegistry = !process.env.CI && Boolean(spawnSync("docker-registry", ["--version"]).error);
export const LOGIN = basic("bot", "s3cret");

const MANIFEST = "application/vnd.oci.image.manifest.v1+json";
const INDEX = "application/vnd.oci.image.index.v1+json";
const encoded = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");

function tokenSigner(folder: string) {
  const flags = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=tokens";
  execFileSync("openssl", flags.split(" "), { cwd: folder, stdio: "ignore" });
  const x5c = [new X509Certificate(readFileSync(join(folder, "cert.pem"))).raw.toString("base64")];
  return (name: string, actions: string[]) => {
    const now = Math.floor(Date.now() / 1000);
    const access = [{ type: "repository", name, actions }];
    const claims = { iss: "tokens", aud: "registry", nbf: now - 60, exp: now + 600, access };
    const body = `${encoded({ typ: "JWT", alg: "RS256", x5c })}.${encoded(claims)}`;
    return `${body}.${createSign("sha256")
      .update(body)
      .sign(readFileSync(join(folder, "key.pem")), "base64url")}`;
  };
}

/** Anyone may pull what is under `public/`. The rest takes `LOGIN`. */
export async function startRegistry() {
  const folder = tempFolder();
  const sign = tokenSigner(folder);
  const tokens = await serve(({ url = "", headers }, response) => {
    const name = new URL(url, "http://tokens").searchParams.get("scope")?.split(":")[1] ?? "";
    const mayPull = name.startsWith("public/") || headers.authorization === LOGIN;
    response.end(JSON.stringify({ token: sign(name, mayPull ? ["pull"] : []) }));
  });
  const token = { realm: tokens.url, service: "registry", issuer: "tokens", rootcertbundle: join(folder, "cert.pem") };
  writeFiles(folder, {
    "config.yml": { version: "0.1", storage: { inmemory: {} }, http: { addr: "127.0.0.1:0" }, auth: { token } },
  });
  const child = spawn("docker-registry", ["serve", join(folder, "config.yml")], {
    stdio: ["ignore", "ignore", "pipe"],
  });
  onTestFinished(() => void child.kill());
  let log = "";
  child.stderr.on("data", (chunk) => (log += chunk));
  while (!/listening on [\d.:]+/.test(log)) await once(child.stderr, "data");
  const host = /listening on ([\d.:]+)/.exec(log)?.[1];

  /** One architecture makes a plain manifest, and several an index. Returns the digest. */
  async function push(name: string, tag: string, architectures = ["amd64"]) {
    const api = `http://${host}/v2/${name}`;
    const headers = { authorization: `Bearer ${sign(name, ["pull", "push"])}` };
    const put = async (mediaType: string, content: object, urlFor: (digest: string) => string) => {
      const body = JSON.stringify(content);
      const digest = `sha256:${hash("sha256", body)}`;
      const reply = await fetch(urlFor(digest), {
        method: "PUT",
        body,
        headers: { ...headers, "content-type": mediaType },
      });
      if (!reply.ok) throw new Error(await reply.text());
      return { mediaType, digest, size: body.length };
    };
    const manifests = [];
    for (const architecture of architectures) {
      const platform = { os: "linux", architecture };
      const upload = (await fetch(`${api}/blobs/uploads/`, { method: "POST", headers })).headers.get("location");
      const config = await put(
        "application/octet-stream",
        { ...platform, tag },
        (digest) => `${upload}&digest=${digest}`,
      );
      const manifest = { schemaVersion: 2, mediaType: MANIFEST, config, layers: [] };
      const urlFor = (digest) => `${api}/manifests/${architectures.length > 1 ? digest : tag}`;
      manifests.push({ ...(await put(MANIFEST, manifest, urlFor)), platform });
    }
    if (manifests.length === 1) return manifests[0].digest;
    return (await put(INDEX, { schemaVersion: 2, mediaType: INDEX, manifests }, () => `${api}/manifests/${tag}`))
      .digest;
  }
  return { host, push, tokenRequests: tokens.requests };
}
