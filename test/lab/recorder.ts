// Deploys a scenario's base, merges its head, then reverts it, and writes what Argo CD did beside it.
import { execFile } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { promisify } from "node:util";
import { argocd, describe, isAutomated, isRunning, operation, pathOf } from "./argocd.ts";
import { kube } from "./kube.ts";
import { compare, observe } from "./observer.ts";
import { buildRepository } from "./repository.ts";

export async function record(scenario, cluster) {
  const name = basename(scenario);
  const { applications, sets } = cluster;
  const { ours, snapshot, settle } = observe(name, cluster);
  const directory = `${process.env.LAB_STATE}/git/acme/${name}.git`;
  rmSync(directory, { recursive: true, force: true });
  const commits = buildRepository(scenario, directory);

  async function deploy(commit, side) {
    const refresh = (plural, store, key, value) =>
      Promise.all(
        ours(store).map(({ metadata }) =>
          kube("PATCH", pathOf(plural, metadata), {
            metadata: { annotations: { [`argocd.argoproj.io/${key}`]: value } },
          }),
        ),
      );
    const refreshSets = () => refresh("applicationsets", sets, "application-set-refresh", "true");
    // The controller rewrites a set on its first refresh, which must not count as an update.
    if ((await refreshSets()).length) await settle();
    const before = await snapshot();
    const started = new Map(ours(applications).map((app) => [app.metadata.name, operation(app)?.startedAt]));
    commits.git("update-ref", "refs/heads/main", commit);
    await promisify(execFile)("redis-cli", ["del", `git-refs|https://git.example.com/acme/${name}.git|1.8.3.gz`]);
    await promisify(execFile)("kubectl", ["apply", "-f", `${scenario}/${side}/apps`]);
    await refreshSets();
    await refresh("applications", applications, "refresh", "normal");
    await settle();
    // A set with a RollingSync turns automation off, and syncs the Applications in its steps itself.
    const inSteps = ours(sets)
      .flatMap(({ status }) => status?.applicationStatus ?? [])
      .flatMap(({ application, step }) => (step > 0 ? application : []));
    const manual = ours(applications).filter(
      (app) =>
        !isAutomated(app) &&
        !inSteps.includes(app.metadata.name) &&
        app.status.sync.status === "OutOfSync" &&
        !isRunning(app),
    );
    // Through the API: an operation patched onto the Application inherits the last one's results, and skips its tasks.
    for (const { metadata } of manual) {
      const { error } = await argocd("POST", `v1/applications/${metadata.name}/sync`);
      if (error) throw new Error(`${metadata.name} refused a manual sync: ${error}`);
    }
    if (manual.length) await settle();

    const observed = { applications: {}, cluster: compare(before, await snapshot()) };
    for (const appName of started.keys()) observed.applications[appName] = { removed: true };
    for (const app of ours(applications)) {
      const ran = operation(app) && operation(app).startedAt !== started.get(app.metadata.name);
      const followsMain = ["main", "HEAD"].includes(app.spec.source?.targetRevision);
      const synced = ran && operation(app).phase === "Succeeded" ? operation(app).syncResult.revision : commit;
      if (followsMain && synced !== commit) throw new Error(`${app.metadata.name} synced a stale commit`);
      observed.applications[app.metadata.name] = describe(
        app,
        ran,
        manual.some(({ metadata }) => metadata.uid === app.metadata.uid),
      );
    }
    observed.applications = Object.fromEntries(Object.entries(observed.applications).sort());
    return observed;
  }

  try {
    const base = await deploy(commits.base, "base");
    const skipped = ours(applications)
      .filter(({ metadata }) => metadata.annotations?.["argocd.argoproj.io/skip-reconcile"])
      .map(({ metadata }) => metadata.name);
    const broken = Object.entries(base.applications).find(
      ([appName, app]) => app.outcome !== "succeeds" && !skipped.includes(appName),
    );
    // A batch holds many independent changes, of which only the merge counts.
    const { isBatch } = JSON.parse(readFileSync(`${scenario}/scenario.json`, "utf8"));
    if (broken && !isBatch) throw new Error(`base did not deploy: ${JSON.stringify(broken)}`);
    const merge = await deploy(commits.head, "head");
    if (isBatch) return writeFileSync(`${scenario}/observed.json`, JSON.stringify({ base, merge }, null, 2));
    const rendered = {};
    for (const [appName, namespace] of ours(applications)
      .map(({ metadata }) => [metadata.name, metadata.namespace])
      .sort()) {
      const { manifests } = await argocd("GET", `v1/applications/${appName}/manifests?appNamespace=${namespace}`);
      rendered[appName] = manifests?.map((text) => JSON.parse(text)) ?? null;
    }
    const stuck = ours(applications).filter(({ metadata }) => merge.applications[metadata.name].outcome === "hangs");
    const clean = Object.values(merge.applications).every(({ outcome }) => !outcome || outcome === "succeeds");
    const revert = clean || stuck.length ? await deploy(commits.revert, "base") : undefined;
    const waitsForTermination = stuck
      .filter((old) =>
        ours(applications).some(
          (app) =>
            app.metadata.uid === old.metadata.uid &&
            isRunning(app) &&
            operation(app).syncResult?.revision === commits.head,
        ),
      )
      .map(({ metadata }) => metadata.name);
    const observed = {
      argocd: (await argocd("GET", "version")).Version.replace(/\+.*/, ""),
      merge,
      revert: clean ? revert : { waitsForTermination },
    };
    writeFileSync(`${scenario}/observed.json`, `${JSON.stringify(observed, null, 2)}\n`);
    writeFileSync(`${scenario}/rendered.json`, `${JSON.stringify(rendered)}\n`);
    console.log(
      name,
      Object.values(merge.applications)
        .map((app) => (app.removed ? "removed" : `${app.trigger}:${app.outcome ?? "-"}`))
        .join(" "),
    );
  } finally {
    for (const [plural, store] of [
      ["applicationsets", sets],
      ["applications", applications],
    ]) {
      for (const { metadata } of ours(store)) {
        await kube("PATCH", pathOf(plural, metadata), { metadata: { finalizers: null } });
        await kube("DELETE", pathOf(plural, metadata), { propagationPolicy: "Orphan" });
      }
    }
  }
}
