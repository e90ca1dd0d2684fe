import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once, setMaxListeners } from "node:events";
import { rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { minorOf } from "../../model/kube/api.ts";
import { assetPath } from "../assets.ts";
import { makeScratchFolder } from "../disk/scratch.ts";
import { NotChecked } from "../errors.ts";
import { Sandbox } from "../process/sandbox.ts";
import type { Monitor } from "../progress.ts";
import type { RuntimeSettings } from "../settings/settings.ts";
import { toolboxFor } from "../tools/toolbox.ts";
import { apiServerSpec, ETCD } from "../tools/validators.ts";

/** etcd wants a socket's name to look like a host and a port. */
const ETCD_SOCKET = "etcd:0";
const PEER_URL = "unix://peer:0";
const API_SOCKET = "api.sock";
const STDERR_KEPT = 2000;

/** We send the sync's writes as Argo CD's usual account, and prepare the server as another user. */
export const USERS = {
  argocd: "system:serviceaccount:argocd:argocd-application-controller",
  setup: "syncplan:setup",
} as const;

/** Webhooks would call out. The other plugins need objects that this server lacks, as it runs no controllers. */
const DISABLED_PLUGINS = [
  "MutatingAdmissionWebhook",
  "ValidatingAdmissionWebhook",
  "ServiceAccount",

  "PersistentVolumeClaimResize",
  "DefaultStorageClass",
  "DefaultIngressClass",
];

const ETCD_FLAGS = [
  "--data-dir=etcd",
  "--unsafe-no-fsync",
  "--heartbeat-interval=5",
  "--election-timeout=25",
  "--quota-backend-bytes=536870912",
  "--logger=zap",
  "--log-level=error",
  `--listen-client-urls=unix://${ETCD_SOCKET}`,
  `--advertise-client-urls=unix://${ETCD_SOCKET}`,
  `--listen-peer-urls=${PEER_URL}`,
  `--initial-advertise-peer-urls=${PEER_URL}`,
  `--initial-cluster=default=${PEER_URL}`,
];

function serverFlags(version: string): string[] {
  const policiesInBeta = [
    "--feature-gates=ValidatingAdmissionPolicy=true",
    "--runtime-config=admissionregistration.k8s.io/v1beta1=true",
  ];
  return [
    `--etcd-servers=unix://${ETCD_SOCKET}`,
    "--bind-address=127.0.0.1",
    "--advertise-address=127.0.0.1",
    "--endpoint-reconciler-type=none",
    "--service-cluster-ip-range=10.96.0.0/16",
    "--cert-dir=certificates",
    "--token-auth-file=tokens.csv",
    "--anonymous-auth=false",
    "--authorization-mode=AlwaysAllow",
    "--service-account-key-file=accounts.key",
    "--service-account-signing-key-file=accounts.key",
    "--service-account-issuer=https://example.com",
    "--enable-priority-and-fairness=false",
    "--allow-privileged",
    "--watch-cache=false",
    "--profiling=false",
    `--disable-admission-plugins=${DISABLED_PLUGINS.join(",")}`,
    ...(minorOf(version) < 30 ? policiesInBeta : []),
  ];
}

/** A running etcd and kube-apiserver, reached through sockets in a private folder. */
export interface ControlPlane {
  apiSocket: string;
  etcdSocket: string;
  tokens: Record<keyof typeof USERS, string>;
  /** Aborts, with the programs' last output as its reason, when either has ended. */
  ended: AbortSignal;
  stop: () => Promise<void>;
}

/** Returns as soon as the programs are started, before they answer. Throws `NotChecked`. */
export async function launch(version: string, runtime: RuntimeSettings, monitor: Monitor): Promise<ControlPlane> {
  const root = makeScratchFolder();
  const remove = (): Promise<void> => rm(root, { recursive: true, force: true, maxRetries: 3 });
  try {
    const sandbox = new Sandbox(runtime, root);
    const toolbox = toolboxFor(runtime, sandbox, monitor);
    const server = await toolbox.get(apiServerSpec(version));
    const etcd = await toolbox.get(ETCD);

    const tokens = { argocd: randomUUID(), setup: randomUUID() };
    const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
    await writeFile(join(root, "accounts.key"), privateKey.export({ type: "sec1", format: "pem" }));
    await writeFile(join(root, "tokens.csv"), `${tokens.argocd},${USERS.argocd},1\n${tokens.setup},${USERS.setup},2\n`);

    const launcher = assetPath("data/api-server-launcher.js");
    const programs = {
      etcd: [etcd.program, ...ETCD_FLAGS],
      apiServer: [server.program, ...serverFlags(version)],
      socket: API_SOCKET,
    };
    const nodeLibraries = join(dirname(process.execPath), "../lib");
    const child = await sandbox.start({
      program: process.execPath,
      args: [launcher, JSON.stringify(programs)],
      root,
      env: { no_proxy: "*" },
      mounts: [process.execPath, nodeLibraries, launcher, assetPath("package.json"), server.mount, etcd.mount],
    });

    let stderr = "";
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      stderr = (stderr + text).slice(-STDERR_KEPT);
    });
    const ending = new AbortController();
    setMaxListeners(0, ending.signal);
    const closed = once(child, "close")
      .then(() => stderr.trim().split("\n").at(-1), String)
      .then((why) => ending.abort(new NotChecked({ kind: "tool-failed", tool: "kube-apiserver", output: why ?? "" })));
    async function stop(): Promise<void> {
      child.stdin.destroy();
      await closed;
      await remove();
    }
    return {
      apiSocket: join(root, API_SOCKET),
      etcdSocket: join(root, ETCD_SOCKET),
      tokens,
      ended: ending.signal,
      stop,
    };
  } catch (error) {
    await remove();
    throw error;
  }
}
