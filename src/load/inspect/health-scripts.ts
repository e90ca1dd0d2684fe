import { loadLua } from "../../io/tools/lua.ts";
import type { CustomHealthScript } from "../../model/argocd/health-script.ts";
import type { Instance } from "../../model/inputs/inputs.ts";
import type { Problem } from "../../model/inputs/problem.ts";
import type { Location } from "../../model/location.ts";
import { uniqueBy } from "../../util/group.ts";
import { keyOf } from "../../util/hash.ts";
import type { Repos } from "../open/repos.ts";

/** The errors that any new object would cause. Our test object is bare, so no missing field counts but `status`. */
const FAILS_ON_ANY_OBJECT = /\((field|local) 'status'\)|\(global '\w+'\)|index a string|not a table/;

async function locate({ groupKind }: CustomHealthScript, { changes, subject }: Repos): Promise<Location | undefined> {
  const keys = [groupKind.replace(/^\//, ""), `.health.${groupKind.replace(/^\//, "").replace("/", "_")}`];
  for (const path of changes.paths) {
    const lines = (await subject.trees.head.files.text(path).catch(() => "")).split("\n");
    const index = lines.findIndex((line) => keys.some((key) => line.includes(key)));
    if (index >= 0) return { path, line: index + 1 };
  }
  return undefined;
}

/** Runs each health check that the change adds or edits on a bare object of its kind. */
export async function failingHealthScripts(instances: Instance[], repos: Repos): Promise<Problem[]> {
  const edited = instances.flatMap(({ settings: { base, head } }) =>
    head.healthScripts.flatMap((script) => {
      const old = base.healthScripts.find(({ groupKind }) => groupKind === script.groupKind);
      return old && keyOf(old) === keyOf(script) ? [] : { script, old };
    }),
  );
  if (!edited.length) return [];
  const lua = await loadLua();
  const problems: Problem[] = [];
  for (const { script, old } of uniqueBy(edited, keyOf)) {
    const [group = "", kind] = script.groupKind.split("/");
    const isBuiltIn = /^(\w*|\w+\.k8s\.io)$/.test(group);
    const metadata = { name: "example", generation: 1, annotations: {}, labels: {} };
    const object = { apiVersion: `${group}/v1`, kind, metadata, spec: {}, status: isBuiltIn ? {} : undefined };
    const result = lua(script, object);
    const error = result?.error;
    if (!error || (error.stage === "run" && !FAILS_ON_ANY_OBJECT.test(error.message))) continue;
    if (old && lua(old, object)?.error?.stage === error.stage) continue;
    const { groupKind } = script;
    problems.push({ kind: "health-script", groupKind, error, location: await locate(script, repos) });
  }
  return problems;
}
