// Usage: lab exec npx tsx test/lab/snapshot-api.ts PATH/TO/kube-apiserver...
// Starts each API server bare, on the lab's etcd, and writes what it serves to data/kubernetes.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { readSchema } from "../../src/model/kube/schema.ts";

const PORT = 6444;
const get = async (path) => {
  const reply = await fetch(`https://127.0.0.1:${PORT}${path}`, { headers: { authorization: "Bearer lab-token" } });
  if (!reply.ok) throw new Error(`${path}: ${reply.status}`);
  return path === "/readyz" ? true : reply.json();
};

async function snapshot() {
  const { major, minor } = await get("/version");
  const groups = (await get("/apis")).groups.flatMap(({ versions }) => versions.map((one) => one.groupVersion));
  const resources = [];
  const definitions = {};
  for (const groupVersion of ["v1", ...groups].sort()) {
    const path = groupVersion === "v1" ? "/api/v1" : `/apis/${groupVersion}`;
    const [version, group = ""] = groupVersion.split("/").reverse();
    const schemas = Object.entries((await get(`/openapi/v3${path}`)).components.schemas);
    for (const [name, raw] of schemas) definitions[name] = readSchema(raw);
    for (const { name, kind, namespaced } of (await get(path)).resources) {
      if (name.includes("/")) continue;
      const matches = (gvk) => gvk.group === group && gvk.version === version && gvk.kind === kind;
      const definition = schemas.find(([, raw]) => raw["x-kubernetes-group-version-kind"]?.some(matches))?.[0];
      resources.push({ group, version, kind, namespaced, definition });
    }
  }
  return { version: `${major}.${minor}`, resources, definitions };
}

for (const program of process.argv.slice(2)) {
  const flags = {
    "etcd-servers": "http://127.0.0.1:2379",
    "etcd-prefix": `/snapshot-${Date.now()}`,
    "bind-address": "127.0.0.1",
    "advertise-address": "127.0.0.1",
    "endpoint-reconciler-type": "none",
    "secure-port": PORT,
    "service-cluster-ip-range": "10.96.0.0/16",
    "tls-cert-file": "tls.crt",
    "tls-private-key-file": "tls.key",
    "token-auth-file": "tokens.csv",
    "service-account-key-file": "sa.key",
    "service-account-signing-key-file": "sa.key",
    "service-account-issuer": "https://kubernetes.default.svc",
  };
  const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
  const server = spawn(program, args, { cwd: process.env.LAB_STATE, stdio: "ignore" });
  let api: Awaited<ReturnType<typeof snapshot>> | undefined;
  while (!api && server.exitCode === null) {
    await sleep(1000);
    api = await get("/readyz")
      .then(snapshot)
      .catch(() => undefined);
  }
  if (!api) throw new Error(`${program} did not start`);
  server.kill("SIGKILL");
  await once(server, "exit");
  writeFileSync(
    new URL(`../../data/kubernetes/${api.version}.json.gz`, import.meta.url),
    gzipSync(JSON.stringify(api)),
  );
  console.log(`${api.version}: ${api.resources.length} kinds`);
}
