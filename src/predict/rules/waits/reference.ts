import { deletePolicies, isHook } from "../../../model/argocd/hooks.ts";
import { type Json, objectAt, type Path } from "../../../model/json.ts";
import { refKey } from "../../../model/kube/ref.ts";
import { referencesOf } from "../../../model/kube/references.ts";
import { formatPath } from "../../../model/path.ts";
import { code } from "../../../model/prose.ts";
import { keyOf } from "../../../util/hash.ts";
import { isSlip, nearest } from "../../../util/nearest.ts";
import type { Cure } from "../../analysis/cure.ts";
import { respelling } from "../../analysis/cure.ts";
import type { Observation } from "../../analysis/rule.ts";
import type { RuleContext } from "../../analysis/rule-context.ts";
import { didYouMean, named, stepName } from "../../analysis/words.ts";
import { compareSteps } from "../../argocd/order.ts";
import type { Task } from "../../argocd/trace.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";
import { missingReferences } from "../../cluster/kinds/workload.ts";
import { kindOf } from "../../cluster/registry.ts";
import { keysOf, namesBeside, presenceOf, providersOf } from "../../cluster/state/presence.ts";
import { reorderings } from "./reorder.ts";
import type { WaitOf } from "./wait.ts";
import { describeWait, firstTaskOf, waitsFor } from "./wait.ts";

type ReferenceWait = WaitOf<"reference">;

/** "Secret `db`", or "key `admin` of Secret `db`" where the object itself is there. */
export function neededName({ before, after }: RuleContext, { target, reference }: ReferenceWait["cause"]): string {
  const object = named({ ref: target });
  const keys = keysOf(after, target);
  const isThere = presenceOf(before, target) === "present" || (keys.length > 0 && !keys.includes(reference.key ?? ""));
  return reference.key && isThere ? `key ${code(reference.key)} of ${object}` : object;
}

/** " Did you mean `x`?", for an object or a key that is missing. */
export function meantName({ after }: RuleContext, { target, reference: { key } }: ReferenceWait["cause"]): string {
  const keys = key ? keysOf(after, target) : [];
  return key && keys.length ? didYouMean(key, keys) : didYouMean(target.name, namesBeside(after, target));
}

export function respellings(
  { after }: RuleContext,
  user: Manifest,
  { target, reference: { key } }: ReferenceWait["cause"],
): Cure[] {
  const keys = key ? keysOf(after, target) : [];
  const [written, known] = key && keys.length ? [key, keys] : [target.name, namesBeside(after, target)];
  return isSlip(written, known) ? respelling(user, written, nearest(written, known)) : [];
}

/** What the changed CronJobs and custom resources start to need, and will not find. Their pods come after the sync. */
export function* laterNeeds({ changes, after, merge }: RuleContext): Generator<[Manifest, ReferenceWait["cause"]]> {
  for (const { before, after: resource } of merge.operation?.outcome === "succeeds" ? changes : []) {
    if (!resource?.ref.namespace || kindOf(resource.ref).startsPods || !after.get(resource.key)) continue;
    const old = new Set(before && referencesOf(before.object).map((reference) => keyOf(reference)));
    for (const { cause } of missingReferences(after, resource))
      if (cause.type === "reference" && cause.reference.via !== "host" && !old.has(keyOf(cause.reference)))
        yield [resource, cause];
  }
}

/** One wait for each object that a workload lacks, however often it names it. */
export function referenceWaits(context: RuleContext, wanted: (wait: ReferenceWait) => boolean): ReferenceWait[] {
  const waits = waitsFor(context, "reference").filter(wanted);
  return [...new Map(waits.map((wait) => [`${wait.resource.key} ${refKey(wait.cause.target)}`, wait])).values()];
}

interface Absence {
  why: string;
  fix: string;
  /** The step that brings it, when that is the sync's own. */
  comesIn?: Task;
}

function absenceOf(context: RuleContext, { resource, cause: { target, reference } }: ReferenceWait): Absence {
  const { after, before, head, merge, circle } = context;
  const provides = (makers: readonly Manifest[]): Manifest | undefined =>
    providersOf(
      after,
      makers.filter(({ ref }) => ref.namespace === target.namespace),
      target,
      reference.key,
    )[0];
  const provider = provides(head.targets);
  const comesIn = provider && firstTaskOf(merge, provider);
  const waiter = firstTaskOf(merge, resource);
  if (provider && comesIn && waiter && compareSteps(comesIn, waiter) > 0) {
    const wasDeleted =
      isHook(provider.annotations) &&
      deletePolicies(provider.annotations).includes("HookSucceeded") &&
      after.facts.baselineOf(provider.key);
    const verb = presenceOf(before, target) === "present" ? "adds" : "creates";
    const why = wasDeleted
      ? `which its delete policy removed after the last sync, and which comes back only in ${stepName(comesIn, waiter)}`
      : `which this sync ${verb} only in ${stepName(comesIn, waiter)}`;
    const earlier =
      waiter.phase === "Sync"
        ? `Put ${named(provider)} in the Sync phase, in wave ${waiter.wave} or earlier`
        : `Make ${named(provider)} a ${waiter.phase} hook in wave ${waiter.wave} or earlier`;
    const ways =
      waiter.hook && comesIn.phase === "Sync"
        ? `Run ${named(resource)} as a Sync hook in a later wave than ${named(provider)}, and an earlier one than the workloads. ${earlier.replace(/^./, (first) => `Or ${first.toLowerCase()}`)}`
        : earlier;
    return { why, comesIn, fix: `${ways}. Or merge ${named(provider)} on its own first.` };
  }
  if (provider && comesIn)
    return { why: "which fails to apply", fix: `Fix the error that keeps ${named(provider)} from being applied.` };
  if (provider)
    return {
      why: "which this sync does not apply",
      fix: `Remove the hook annotation from ${named(provider)}, or sync it first.`,
    };
  const owner = circle.application(provides(after.facts.declaredIn(target.namespace))?.tracking?.application ?? "");
  if (owner)
    return { why: `which only a sync of ${code(owner.name)} creates`, fix: `Get ${code(owner.name)} synced first.` };
  return { why: "which this change removes", fix: `Keep it, or stop ${named(resource)} from using it.` };
}

const NAMING_FIELD = /(Ref|\.configMap|\.secret)\.name$|\.(secret|claim|serviceAccount|\w+Class)Name$/;

/** The first place where a manifest names another object. */
function pathNaming(value: Json | undefined, name: string, path: Path): Path | undefined {
  if (value === name) return NAMING_FIELD.test(path.join(".")) ? path : undefined;
  const children = Array.isArray(value) ? [...value.entries()] : Object.entries(objectAt(value));
  return children.map(([key, child]) => pathNaming(child, name, [...path, key])).find(Boolean);
}

export function describeReference(context: RuleContext, wait: ReferenceWait): Observation {
  const { resource, cause } = wait;
  const [needed, { why, fix, comesIn }] = [neededName(context, cause), absenceOf(context, wait)];
  const waiter = firstTaskOf(context.merge, resource);
  const path = pathNaming(resource.object, cause.target.name, []);
  const verb =
    { serviceAccount: "runs as", host: "seems to connect to", class: "needs" }[String(cause.reference.via)] ??
    (cause.target.kind === "PersistentVolumeClaim" ? "mounts" : "reads");
  return describeWait(context, wait, {
    title: `${named(resource)} ${wait.likely ? "may never finish" : "cannot start"}`,
    field: path && formatPath(path, resource.object),
    message: `It ${verb} ${needed}, ${why}.`,
    fix,
    chain: waiter &&
      comesIn && [
        `${stepName(waiter, comesIn)} waits for ${named(resource)}`,
        `${named(resource)} waits for ${needed}`,
        `${needed} comes in ${stepName(comesIn, waiter)}, which waits for ${stepName(waiter, comesIn)}`,
      ],
    cures: waiter && comesIn && reorderings(context, waiter, comesIn),
    cause: `${resource.ref.kind} ${needed} ${why}`,
  });
}
