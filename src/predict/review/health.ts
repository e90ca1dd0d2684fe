import type { Settings } from "../../model/argocd/settings.ts";
import { groupKind, type Ref } from "../../model/kube/ref.ts";
import { HEALTH_KINDS } from "../cluster/health-kinds.ts";
import type { Manifest } from "../manifest.ts";
import { matchesGlob } from "../sync/glob.ts";
import type { Course } from "./course.ts";
import type { Review } from "./review.ts";

/** `custom` is a Lua check in `argocd-cm`, which takes the place of any other. */
export function healthCheckOf({ customHealthChecks }: Settings, ref: Ref): "custom" | "bundled" | undefined {
  if (customHealthChecks.some((pattern) => matchesGlob(pattern, groupKind(ref)))) return "custom";
  if (!ref.group.includes(".")) return undefined;
  const lists = Object.entries(HEALTH_KINDS).filter(([group]) => matchesGlob(group, ref.group));
  return lists.some(([, kinds]) => kinds === "*" || kinds.split(" ").includes(ref.kind)) ? "bundled" : undefined;
}

/** What a sync waits for: all but its last step, and that too if it has a hook. */
export function awaitedIn({ operation }: Course): Manifest[] {
  const steps = operation?.steps.filter(({ reached }) => reached) ?? [];
  const last = operation?.outcome === "succeeds" ? steps.at(-1) : undefined;
  const isAwaited = (hook: boolean): boolean =>
    hook || (steps.length > 1 && Boolean(last?.tasks.some((task) => task.hook)));
  return steps
    .flatMap((step) => step.tasks.filter(({ prune, hook }) => !prune && (step !== last || isAwaited(hook))))
    .map(({ manifest }) => manifest);
}

/** The changed resources whose health only a script that we cannot run decides. */
export function awaitedOnScripts(review: Review, course: Course, kind: "custom" | "bundled"): Manifest[] {
  if (kind === "custom" && !review.settings.customHealthChecks.length) return [];
  const written = new Set(course.done.map(({ manifest }) => manifest.key));
  return awaitedIn(course).filter(({ key, ref }) => written.has(key) && healthCheckOf(review.settings, ref) === kind);
}

/** Custom resources in a wave of their own, which Argo CD counts as healthy the moment they are applied. */
export function uncheckedBeforeLaterSteps(review: Review): Manifest[] {
  const steps = review.merge.operation?.steps.filter(({ phase }) => phase === "Sync").slice(0, -1) ?? [];
  const manifests = steps.flatMap(({ tasks }) => tasks.filter(({ prune }) => !prune)).map(({ manifest }) => manifest);
  return manifests.filter(({ ref }) => !review.after.facts.api.isBuiltIn(ref) && !healthCheckOf(review.settings, ref));
}
