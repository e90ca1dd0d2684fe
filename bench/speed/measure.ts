import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync } from "node:fs";
import { availableParallelism, cpus, loadavg } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import pLimit from "p-limit";
import type { Application } from "../../src/model/argocd/application.ts";
import { API_VERSIONS, KUBE_VERSION, RepoServer, toolsPath } from "./repo-server.ts";
import { git, type Subject } from "./subject.ts";

const beside = (path: string) => fileURLToPath(new URL(path, import.meta.url));

async function seconds(work: () => unknown) {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

export interface Measurement {
  seconds: number;
  /** These two are of syncplan's own process. */
  processorSeconds: number;
  megabytes: number;
  renderers: number;
  /** The report's first line. */
  headline: string;
}

export function describeMachine(): string {
  const load = loadavg()[0]?.toFixed(1);
  return `${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.version}, load average ${load}`;
}

/** The middle one of three runs. */
export function median<T extends { seconds: number }>(run: () => T): T {
  const first = run();
  return [first, run(), run()].sort((a, b) => a.seconds - b.seconds)[1] ?? first;
}

export const emptyCache = (scratch: string): string => mkdtempSync(join(scratch, "cache-"));

/** The whole command: start-up, plan, checks and the Markdown report. */
export function measureSyncplan(
  { path, commits }: { path: string; commits: { base: string } },
  head: string,
  cache: string,
  variables: Record<string, string> = {},
): Measurement {
  const args = [
    "--import",
    beside("observe.js"),
    beside("../../dist/cli/main.js"),
    "plan",
    "--offline",
    "--format",
    "markdown",
  ];
  const env = { ...process.env, SYNCPLAN_CACHE_DIR: cache, ...variables };
  const start = performance.now();
  const { output } = spawnSync(process.execPath, [...args, "--base", commits.base, "--head", head], {
    cwd: path,
    env,
    encoding: "utf8",
    maxBuffer: Number.POSITIVE_INFINITY,
    stdio: ["ignore", "pipe", "inherit", "pipe"],
  });
  const observed: Omit<Measurement, "seconds" | "headline"> = JSON.parse(output[3] ?? "");
  if (!output[1]) throw new Error("syncplan printed no plan");
  return { ...observed, seconds: (performance.now() - start) / 1000, headline: output[1].split("\n")[0] ?? "" };
}

/** Repo-server, already running and with the repository cloned, renders every Application at both commits. */
export async function measureBaseline({ path, applications, commits }: Subject) {
  const server = await RepoServer.start(mkdtempSync(join(dirname(path), "server-")));
  try {
    if (applications[0]) await server.render(applications[0], path, commits.base);
    const limit = pLimit(availableParallelism() + 1);
    const time = await seconds(async () => {
      for (const commit of [commits.base, commits.all])
        await limit.map(applications, async (application) => void (await server.render(application, path, commit)));
    });
    return { seconds: time, megabytes: server.peakMegabytes() };
  } finally {
    server.stop();
  }
}

function bareCommand(checkout: string, { metadata, spec: { source, destination } }: Application) {
  const folder = join(checkout, source?.path ?? "");
  if (!existsSync(join(folder, "Chart.yaml"))) return ["kustomize", "build", folder];
  const { valueFiles = [], parameters = [], releaseName = metadata.name } = source?.helm ?? {};
  const files = valueFiles.map((file) => join(file.startsWith("/") ? checkout : folder, file)).filter(existsSync);
  return [
    ...[
      "helm",
      "template",
      folder,
      "--name-template",
      releaseName,
      "--namespace",
      destination.namespace,
      "--include-crds",
    ],
    ...["--kube-version", KUBE_VERSION, "--api-versions", API_VERSIONS.join()],
    ...parameters.flatMap(({ name, value }) => ["--set", `${name}=${value.replaceAll(",", "\\,")}`]),
    ...files.flatMap((file) => ["--values", file]),
  ];
}

/** Only the `helm` and `kustomize` processes, on every core, from checkouts that are ready and with the output dropped. */
export async function measureFloor({ path }: Subject, applications: Application[], commits: string[]) {
  const env = { PATH: await toolsPath(), HOME: dirname(path) };
  const lines = commits.flatMap((commit) => {
    const checkout = mkdtempSync(join(dirname(path), "checkout-"));
    git(path, "worktree", "add", "--quiet", "--detach", checkout, commit);
    const commands = applications.map((application) => bareCommand(checkout, application));
    for (const chart of new Set(commands.filter(([tool]) => tool === "helm").map(([, , folder = ""]) => folder))) {
      if (readFileSync(join(chart, "Chart.yaml"), "utf8").includes("file://"))
        execFileSync("helm", ["dependency", "build", "--skip-refresh", chart], { env, stdio: "ignore" });
    }
    return commands.map((words) => words.map((word) => word.replace(/[\s'"\\]/g, "\\$&")).join(" "));
  });
  const args = ["-L", "1", "-P", String(availableParallelism()), "env"];
  return seconds(() =>
    execFileSync("xargs", args, { env, input: `${lines.join("\n")}\n`, stdio: ["pipe", "ignore", "ignore"] }),
  );
}
