import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { type ClientHttp2Session, connect } from "node:http2";
import { type AddressInfo, createConnection, createServer } from "node:net";
import { availableParallelism } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import protobuf from "protobufjs";
import { loadKubernetesApi } from "../../src/io/kubernetes.ts";
import { programsOnPath } from "../../src/io/process/which.ts";
import { readRuntimeSettings } from "../../src/io/settings/settings.ts";
import { inspectSetup } from "../../src/load/setup.ts";
import type { Application } from "../../src/model/argocd/application.ts";

/** The part of repo-server's protocol that we use. */
const { root: protocol } = protobuf.parse(
  `syntax = "proto2";
  message Pair { optional string name = 1; optional string value = 2; optional bool forceString = 3; }
  message Variable { optional string name = 1; optional string value = 2; optional bool code = 3; }
  message Helm { repeated string valueFiles = 1; repeated Pair parameters = 2; optional string releaseName = 3;
    optional string values = 4; optional bool ignoreMissingValueFiles = 8; optional bool skipCrds = 9; }
  message Jsonnet { repeated Variable extVars = 1; repeated Variable tlas = 2; repeated string libs = 3; }
  message Directory { optional bool recurse = 1; optional Jsonnet jsonnet = 2; optional string exclude = 3; optional string include = 4; }
  message Plugin { optional string name = 1; repeated Pair env = 2; }
  message Source { optional string repoURL = 1; optional string path = 2; optional Helm helm = 7;
    optional Directory directory = 10; optional Plugin plugin = 11; }
  message Repository { optional string repo = 1; }
  message Request { optional Repository repo = 1; optional string revision = 2; optional bool noCache = 3;
    optional string appName = 5; optional string namespace = 8; optional Source applicationSource = 10;
    optional string kubeVersion = 14; repeated string apiVersions = 15; }
  message Response { repeated string manifests = 1; }`,
  { keepCase: true },
);

/** Keeps a renderer from downloading anything. */
export const NO_WAY_OUT = {
  https_proxy: "http://127.0.0.1:0",
  http_proxy: "http://127.0.0.1:0",
  GIT_ALLOW_PROTOCOL: "file",
};

export const KUBE_VERSION = "1.34.0";
const runtime = readRuntimeSettings(process.env);
const { resources } = await loadKubernetesApi(KUBE_VERSION);
const versions = resources.map(({ group, version, kind }) => [group ? `${group}/${version}` : version, kind]);
export const API_VERSIONS = [...new Set(versions.flatMap(([version, kind]) => [`${version}`, `${version}/${kind}`]))];

/** A PATH on which the baseline and the floor find the very Helm and Kustomize that syncplan uses. */
export async function toolsPath() {
  const { tools } = await inspectSetup({ runtime: { ...runtime, offline: false }, install: true });
  return [...tools.slice(0, 2).map(({ found }) => dirname(found?.program ?? "")), runtime.path].join(":");
}

/** Whether the protocol above can say all that its source does. */
export function isExpressible({ spec: { source, sources } }: Application) {
  const { valuesObject: _, ...helm } = source?.helm ?? {};
  const known = Object.keys(protocol.lookupType("Helm").fields);
  return (
    !sources &&
    source &&
    !source.chart &&
    !source.kustomize &&
    !source.plugin?.parameters &&
    Object.keys(helm).every((key) => known.includes(key))
  );
}

function program(name: string) {
  const prefix = join(runtime.toolsDir, "argocd-3.4.3");
  const [onPath] = programsOnPath(name, runtime.path);
  if (!onPath && !existsSync(join(prefix, "bin", name))) {
    execFileSync("micromamba", [
      "create",
      "-y",
      "-q",
      "-p",
      prefix,
      "-c",
      "conda-forge",
      "argocd-cli=3.4.3",
      "redis-server",
    ]);
  }
  return onPath ?? join(prefix, "bin", name);
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

async function listening(port: number) {
  for (let tries = 0; tries < 300; tries++) {
    const socket = createConnection(port, "127.0.0.1");
    const isUp = await once(socket, "connect").catch(() => undefined);
    socket.destroy();
    if (isUp) return;
    await sleep(100);
  }
  throw new Error(`nothing listens on port ${port}`);
}

/** A real argocd-repo-server with its own Redis, on loopback and with no way out. */
export class RepoServer {
  readonly #children: ChildProcess[];
  readonly #session: ClientHttp2Session;

  private constructor(children: ChildProcess[], port: number) {
    this.#children = children;
    this.#session = connect(`http://127.0.0.1:${port}`);
  }

  static async start(folder: string, pluginFolders: string[] = []) {
    mkdirSync(folder, { recursive: true });
    const [port, metrics, redis] = [await freePort(), await freePort(), await freePort()];
    const paths = [
      "HOME",
      "TMPDIR",
      "ARGOCD_TLS_DATA_PATH",
      "ARGOCD_SSH_DATA_PATH",
      "ARGOCD_PLUGINSOCKFILEPATH",
      "ARGOCD_CMP_WORKDIR",
    ];
    const env = {
      ...Object.fromEntries(paths.map((name) => [name, folder])),
      ...NO_WAY_OUT,
      PATH: await toolsPath(),
      ARGOCD_GPG_ENABLED: "false",
    };
    const argocd = (name: string, flags: string[]) =>
      spawn(program("argocd"), flags, { env: { ...env, ARGOCD_BINARY_NAME: `argocd-${name}` }, stdio: "ignore" });
    const flags = `--address 127.0.0.1 --port ${port} --metrics-address 127.0.0.1 --metrics-port ${metrics} --redis 127.0.0.1:${redis} --disable-tls --loglevel error`;
    const children = [
      argocd("repo-server", [...flags.split(" "), "--parallelismlimit", String(availableParallelism() + 1)]),
      spawn(program("redis-server"), ["--bind", "127.0.0.1", "--port", String(redis), "--save", ""], {
        stdio: "ignore",
        cwd: folder,
      }),
      ...pluginFolders.map((plugin) => argocd("cmp-server", ["--config-dir-path", plugin])),
    ];
    process.on("exit", () => children.map((child) => child.kill("SIGKILL")));
    await Promise.all([listening(port), listening(redis)]);
    return new RepoServer(children, port);
  }

  /** The manifests, as JSON texts. */
  async render({ metadata, spec }: Application, repository: string, revision: string, apiVersions = API_VERSIONS) {
    const repo = `file://${repository}`;
    const { valuesObject, ...helm } = spec.source?.helm ?? {};
    const withValues = spec.source?.helm && { ...helm, ...(valuesObject && { values: JSON.stringify(valuesObject) }) };
    const fields = {
      repo: { repo },
      revision,
      noCache: true,
      appName: metadata.name,
      namespace: spec.destination.namespace,
      kubeVersion: KUBE_VERSION,
      apiVersions,
    };
    const body = protocol
      .lookupType("Request")
      .encode({ ...fields, applicationSource: { ...spec.source, repoURL: repo, helm: withValues } })
      .finish();
    const frame = Buffer.alloc(5);
    frame.writeUInt32BE(body.length, 1);
    const call = this.#session.request({
      ":method": "POST",
      ":path": "/repository.RepoServerService/GenerateManifest",
      "content-type": "application/grpc",
    });
    let failure: unknown;
    for (const event of ["response", "trailers"]) call.on(event, (headers) => (failure ||= headers["grpc-message"]));
    const reply = Buffer.concat(await call.end(Buffer.concat([frame, body])).toArray());
    if (failure) throw new Error(`repo-server, ${metadata.name}: ${decodeURIComponent(String(failure))}`);
    return protocol.lookupType("Response").decode(reply.subarray(5)).manifests as string[];
  }

  peakMegabytes() {
    return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${this.#children[0]?.pid}/status`, "utf8"))?.[1]) / 1024;
  }

  stop() {
    this.#session.destroy();
    for (const child of this.#children) child.kill("SIGKILL");
  }
}
