import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { validate } from "dockerfile-utils";
import { satisfies } from "semver";
import { afterAll, describe, expect, it } from "vitest";
import { parse, stringify } from "yaml";
import { cleanEnv, cli, lacks, remove, tempDir } from "../bot/support/processes.ts";
import { BareRepository } from "../bot/support/repository.ts";

interface Locked {
  dev?: boolean;
  resolved?: string;
  engines?: { node?: string };
}

const dir = tempDir();
const read = (path: string) => readFileSync(path, "utf8");
const syncplan = (...args: string[]) =>
  execFileSync(process.execPath, [cli, ...args], {
    env: cleanEnv({ SYNCPLAN_CACHE_DIR: join(dir, "cache") }),
    encoding: "utf8",
  });

afterAll(() => remove(dir));

it("has a Dockerfile that lints clean and does not run as root", () => {
  expect(validate(read("Dockerfile"))).toEqual([]);
  expect(
    read("Dockerfile")
      .split(/^FROM /m)
      .at(-1),
  ).toMatch(/^USER [1-9]/m);
});

describe("the Helm chart", () => {
  const url = "https://git.example.com/platform/syncplan.git";
  const paths = readdirSync("deploy", { recursive: true, encoding: "utf8" }).filter((path) => /\.\w+$/.test(path));
  const chart = Object.fromEntries(paths.map((path) => [`deploy/${path}`, read(`deploy/${path}`)]));
  const everything = {
    ...{
      workers: 3,
      caConfigMap: "ca",
      env: { HTTPS_PROXY: "http://proxy.example.com:3128", SYNCPLAN_PLAN_SECONDS: 60 },
    },
    policy: { repositories: [{ match: "**", reportOnly: true }] },
    ingress: { host: "syncplan.example.com", className: "nginx", tlsSecretName: "tls" },
  };
  const declare = (name: string, source: object) => ({
    [`apps/${name}.yaml`]: stringify({
      apiVersion: "argoproj.io/v1alpha1",
      kind: "Application",
      metadata: { name, namespace: "argocd" },
      spec: {
        project: "default",
        source: { repoURL: url, ...source },
        destination: { server: "https://kubernetes.default.svc", namespace: "syncplan" },
        syncPolicy: { automated: { prune: true }, syncOptions: ["CreateNamespace=true"] },
      },
    }),
  });
  const application = (valuesObject: object) =>
    declare("syncplan", { path: "deploy/syncplan", helm: { valuesObject } });
  const authorities = {
    ...declare("trust", { path: "trust" }),
    "trust/ca.yaml": stringify({
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata: { name: "ca" },
      data: { "ca.crt": "" },
    }),
  };

  it.each([
    ["one process", {}, ["Service", "StatefulSet"]],
    ["workers", everything, ["ConfigMap", "Deployment", "Deployment", "Ingress", "Service"]],
  ])("plans clean with %s, installed and upgraded", (name, values, kinds) => {
    const git = new BareRepository(join(dir, name));
    git.git(["remote", "add", "origin", url]);
    const before = git.commit("refs/heads/main", authorities);
    const installed = git.commit("refs/heads/main", { ...chart, ...application(values) }, before);
    const upgraded = git.commit("refs/heads/main", application({ ...values, image: { tag: "9.9.9" } }), installed);
    const [install, upgrade] = [
      [before, installed],
      [installed, upgraded],
    ].map(([base, head]) =>
      JSON.parse(syncplan("plan", "--repo", git.dir, "--base", base, "--head", head, "--format", "json")),
    );
    const raised = (plan) =>
      [plan, ...plan.applications].flatMap(({ findings }) => findings).filter(({ severity }) => severity !== "note");
    // A new Ingress is worth a warning, for our chart as for any other.
    expect(raised(install).map(({ rule }) => rule)).toEqual(kinds.includes("Ingress") ? ["newly-exposed"] : []);
    expect(raised(upgrade)).toEqual([]);
    expect(upgrade.verdict).toBe("pass");
    for (const plan of [install, upgrade])
      expect(plan.applications).toMatchObject([{ checked: "fully", sync: { outcome: "succeeds" } }]);
    expect(install.applications[0].sync.resources.map(({ kind }: { kind: string }) => kind).sort()).toEqual(kinds);
  });
});

it.skipIf(lacks("actionlint"))("has workflows that pass actionlint", () => {
  const own = readdirSync(".github/workflows").map((name) => `.github/workflows/${name}`);
  const result = spawnSync("actionlint", ["examples/ci/github-actions.yml", ...own], { encoding: "utf8" });
  expect(result).toMatchObject({ status: 0, stdout: "" });
});

describe("the package", () => {
  const { version } = JSON.parse(read("package.json"));
  const lock: { version: string; packages: Record<string, Locked> } = JSON.parse(read("package-lock.json"));
  const packages = Object.entries(lock.packages);

  it("has one version", () => {
    expect(lock.version).toBe(version);
    expect(parse(read("deploy/syncplan/Chart.yaml"))).toMatchObject({ version, appVersion: version });
    expect(read("examples/ci/github-actions.yml")).toContain(`syncplan@v${version}`);
  });

  it.each([
    ["20.18.1", "to run", ({ dev }: Locked) => !dev],
    ["20.19.0", "to develop", () => true],
    ["24.0.0", "to develop", () => true],
  ])("needs no newer Node than %s %s", (node, _, isNeeded) => {
    const unfit = packages.filter(([, locked]) => isNeeded(locked) && !satisfies(node, locked.engines?.node ?? "*"));
    expect(unfit.map(([path]) => path)).toEqual([]);
  });

  it("locks no registry", () => {
    expect(packages.filter(([, { resolved }]) => resolved)).toEqual([]);
  });
});
