import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { type Application, sourcesOf } from "../../src/model/argocd/application.ts";
import { seconds, withScratch } from "./measure.ts";
import { API_VERSIONS, KUBE_VERSION, NO_WAY_OUT, toolsPath } from "./repo-server.ts";
import { git } from "./subject.ts";

/** What is rendered at one commit. */
export interface Renders {
  commit: string;
  applications: Application[];
}

/** None for a folder of plain manifests, or for a source that is not in the checkout. */
function bareCommands(checkout: string, application: Application): string[][] {
  return sourcesOf(application).flatMap(({ path, helm }) => {
    if (!path) return [];
    const folder = join(checkout, path);
    if (!existsSync(join(folder, "Chart.yaml"))) {
      const isOverlay = ["yaml", "yml"].some((ending) => existsSync(join(folder, `kustomization.${ending}`)));
      return isOverlay ? [["kustomize", "build", folder]] : [];
    }
    const { valueFiles = [], parameters = [], releaseName = application.metadata.name } = helm ?? {};
    const files = valueFiles.map((file) => join(file.startsWith("/") ? checkout : folder, file)).filter(existsSync);
    const { namespace } = application.spec.destination;
    return [
      [
        ...["helm", "template", folder, "--name-template", releaseName, "--namespace", namespace, "--include-crds"],
        ...["--kube-version", KUBE_VERSION, "--api-versions", API_VERSIONS.join()],
        ...parameters.flatMap(({ name, value }) => ["--set", `${name}=${value.replaceAll(",", "\\,")}`]),
        ...files.flatMap((file) => ["--values", file]),
      ],
    ];
  });
}

/** Only the `helm` and `kustomize` processes, on every core, from checkouts that are ready and with the output dropped. */
export function measureFloor(repository: string, renders: Renders[]): Promise<number> {
  return withScratch(async (scratch) => {
    const env = { PATH: await toolsPath(), HOME: scratch, ...NO_WAY_OUT };
    const lines = renders.flatMap(({ commit, applications }) => {
      if (!applications.length) return [];
      const checkout = join(scratch, commit);
      git(scratch, "clone", "--quiet", "--shared", "--no-checkout", repository, checkout);
      git(checkout, "checkout", "--quiet", "--detach", commit);
      const commands = applications.flatMap((application) => bareCommands(checkout, application));
      for (const chart of new Set(commands.filter(([tool]) => tool === "helm").map(([, , folder = ""]) => folder))) {
        if (readFileSync(join(chart, "Chart.yaml"), "utf8").includes("file://"))
          execFileSync("helm", ["dependency", "build", "--skip-refresh", chart], { env, stdio: "ignore" });
      }
      return commands.map((words) => words.map((word) => word.replace(/[\s'"\\]/g, "\\$&") || "''").join(" "));
    });
    if (!lines.length) return 0;
    const args = ["-L", "1", "-P", String(availableParallelism()), "env"];
    const input = `${[...new Set(lines)].join("\n")}\n`;
    return seconds(() => {
      const { status, stderr } = spawnSync("xargs", args, { env, input, stdio: ["pipe", "ignore", "pipe"] });
      if (status !== 0) console.error(`A bare renderer failed, so the floor is too low: ${stderr.subarray(-300)}`);
    });
  });
}
