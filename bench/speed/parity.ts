// Compares syncplan's render of a clone's HEAD with a real repo-server's, object for object. It downloads nothing.
// Usage: npm run bench:parity -- CLONE...
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { readRuntimeSettings } from "../../src/io/settings/settings.ts";
import { differences } from "../../src/load/render/core/unstable.ts";
import { readPlugins } from "../../src/load/render/plugin/definition.ts";
import { survey } from "../../src/load/survey.ts";
import { manifestOf } from "../../src/model/kube/document.ts";
import { API_VERSIONS, isExpressible, RepoServer } from "./repo-server.ts";

const runtime = { ...readRuntimeSettings(process.env), offline: true };
const scratch = mkdtempSync(join(tmpdir(), "syncplan-parity-"));
const server = await RepoServer.start(
  scratch,
  readPlugins(runtime).flatMap(({ folder }) => folder ?? []),
);
const ARGO_APIS = ["", "/Application", "/ApplicationSet", "/AppProject"].map((kind) => `argoproj.io/v1alpha1${kind}`);

try {
  for (const repo of process.argv.slice(2).map((path) => resolve(path))) {
    const commit = execFileSync("git", ["rev-parse", "HEAD"], { cwd: repo, encoding: "utf8" }).trim();
    const { applications } = await survey({ repo, head: commit, runtime });
    const tally = { applications: applications.length, "render offline": 0, compared: 0, equal: 0 };
    for (const { name, instance, head } of applications) {
      const render = head?.renders.head;
      if (!head || render?.status !== "rendered" || render.partial) continue;
      tally["render offline"]++;
      if (!isExpressible(head.object)) continue;
      tally.compared++;
      const revision = render.sources[0]?.revision ?? commit;
      const theirs = await server
        .render(head.object, repo, revision, [...API_VERSIONS, ...ARGO_APIS].sort())
        .catch((error) => console.log(error.message));
      const differing = render.documents.flatMap((document, index) => {
        const varying = render.unstable
          .filter(({ ref }) => isDeepStrictEqual(ref, document.ref))
          .flatMap(({ paths }) => paths.map(String));
        const paths = differences(manifestOf(document), JSON.parse(theirs?.[index] ?? "{}")).filter(
          (path) => !varying.includes(String(path)),
        );
        return paths.map((path) => `${document.ref.kind} ${document.ref.name} ${path.join(".")}`);
      });
      if (theirs?.length === render.documents.length && !differing.length) tally.equal++;
      else console.log(`${instance}/${name} differs: ${differing[0] ?? "in its number of objects"}`);
    }
    console.log(repo, commit.slice(0, 9), tally);
    if (tally.equal < tally.compared) process.exitCode = 1;
  }
} finally {
  server.stop();
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
}
