import type { Path } from "../../model/json.ts";
import { formatPath } from "../../model/path.ts";
import { code, list, plural } from "../../model/prose.ts";
import { nearest } from "../../util/nearest.ts";
import type { Task } from "../argocd/trace.ts";
import type { Manifest } from "../cluster/api/manifest.ts";

/** "Job `migrate`". */
export function named({ ref }: Pick<Manifest, "ref">): string {
  return `${ref.kind} ${code(ref.name)}`;
}

export function allNamed(manifests: Pick<Manifest, "ref">[], most = 3): string {
  return list([...new Set(manifests.map(named))], most);
}

export function field(manifest: Manifest, path: Path): string {
  return code(formatPath(path, manifest.object));
}

/** "PreSync", or "Sync (wave 2)". Beside a step of the same phase, wave 0 is named too. */
export function stepName({ phase, wave }: Pick<Task, "phase" | "wave">, beside?: Pick<Task, "phase">): string {
  return wave === 0 && beside?.phase !== phase ? phase : `${phase} (wave ${wave})`;
}

export function duration(seconds: number): string {
  return seconds >= 120 ? plural(Math.round(seconds / 60), "minute") : plural(seconds, "second");
}

export { command } from "../../model/shell.ts";

/** For a name that leads nowhere: " Did you mean `x`?", or nothing. */
export function didYouMean(name: string, known: readonly string[]): string {
  const meant =
    nearest(name, known, Math.min(4, name.length / 2)) ??
    known.toSorted().find((other) => other !== name && (other.includes(name) || name.includes(other)));
  return meant ? ` Did you mean ${code(meant)}?` : "";
}
