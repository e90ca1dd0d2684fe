import type { Path } from "../../../model/json.ts";
import type { Objection } from "../../../model/kube/admission.ts";
import { parsePath, startsWith } from "../../../model/path.ts";
import { uniqueBy } from "../../../util/group.ts";
import { keyOf } from "../../../util/hash.ts";
import type { Manifest } from "../api/manifest.ts";
import type { ClusterState } from "../state/cluster.ts";
import type { Violation } from "../validation/violation.ts";
import { policiesFor } from "./policies.ts";
import type { Trial, TrialResult } from "./questions.ts";
import { differsOnlyInImages, hasQuota, isAsOnTargetBranch, isGoverned, tryWrite } from "./questions.ts";
import type { AdmissionRequest, Refusal } from "./step.ts";
import { modelViolations } from "./validation.ts";

/** kubectl or the typed decoding of server-side apply finds these, and we send the server the merged object. */
const NOT_ASKED: readonly Violation["type"][] = ["too-large", "unknown-field", "duplicate", "list-key"];
const IMMUTABLE =
  /immutable|Forbidden: (updates to|pod updates|field can not be less)|may not (be )?change|cannot change|storedVersions|previously a storage version/i;

function trialOf({ manifest, method, live, result }: AdmissionRequest, modelRefuses: boolean): Trial {
  if (!live)
    return { manifest, verb: method === "server" ? "apply" : "create", usage: { without: manifest.key }, modelRefuses };
  const write =
    method === "replace" ? ({ manifest, verb: "replace" } as const) : ({ manifest: result, verb: "patch" } as const);
  return { ...write, stored: live.stored, usage: {}, modelRefuses };
}

/** Our tables often know the exact field and a better fix, so the server's objection joins theirs where both agree. */
function violationOf(objection: Objection, modelled: Violation[], result: TrialResult): Violation {
  const path = parsePath(objection.field ?? "");
  const likely = result.isDoubtful(objection);
  if (objection.by !== "validation") return { type: "policy", path, detail: "is refused", objection, likely };
  const isImmutable = IMMUTABLE.test(objection.message);
  const keys = (steps: Path): Path => steps.filter((step) => typeof step === "string");
  const overlaps = (one: Violation): boolean =>
    startsWith(keys(one.path), keys(path)) || startsWith(keys(path), keys(one.path));
  // The server holds a made-up value for what the cluster allocated, so its refusal to change that proves nothing.
  const restsOnAllocation = isImmutable && modelled.every((one) => one.type === "immutable" && one.likely);
  const same =
    (restsOnAllocation ? modelled[0] : undefined) ??
    modelled.find((one) => overlaps(one) && (one.type === "immutable") === isImmutable) ??
    modelled.find((one) => isImmutable && path[0] === "status" && one.type === "immutable");
  if (same) return { ...same, objection };
  return {
    type: isImmutable ? "immutable" : "invalid",
    path,
    detail: isImmutable ? "cannot be changed" : "is not valid",
    objection,
    likely,
  };
}

function combined(modelled: Violation[], result: TrialResult | undefined): Violation[] {
  if (!result) return modelled;
  const standing = modelled.filter(({ type }) => result.isInconclusive || NOT_ASKED.includes(type));
  const objected = result.refusals.map((objection) => violationOf(objection, modelled, result));
  return uniqueBy([...standing, ...objected].reverse(), ({ type, path, objection }) =>
    keyOf(type, path, objection?.policy),
  ).reverse();
}

/** What the real API server and Kyverno refuse or warn of. Until they have answered, our own tables stand in. */
export function judge(
  request: AdmissionRequest,
  cluster: ClusterState,
  modelled = modelViolations(request),
): Refusal[] {
  const result = tryWrite(cluster, trialOf(request, modelled.length > 0));
  return [
    ...combined(modelled, result).map((violation): Refusal => ({ type: "violation", violation })),
    ...(result?.warnings ?? []).map((objection): Refusal => ({ type: "warning", objection })),
  ];
}

/** The target branch is taken to work, so a write that differs from it only in images is asked about only under a policy. */
export function validation(request: AdmissionRequest, cluster: ClusterState): Refusal[] {
  const { manifest, method, live, result } = request;
  if (isGoverned(cluster, manifest)) return judge(request, cluster);
  if (!live) {
    const isRepeat = cluster.facts.baselineOf(manifest.key)?.method === method && isAsOnTargetBranch(cluster, manifest);
    return isRepeat && !hasQuota(cluster, manifest) ? [] : judge(request, cluster);
  }
  const modelled = modelViolations(request);
  return !modelled.length && differsOnlyInImages(live.stored.object, result.object)
    ? []
    : judge(request, cluster, modelled);
}

/** Only a policy that names the operation refuses a deletion. */
export function deletionViolations(cluster: ClusterState, stored: Manifest): Violation[] {
  const { builtIn, kyverno } = policiesFor(cluster, stored);
  if (![...builtIn, ...kyverno].some(({ object }) => /"DELETE"|"operations":\["\*"/.test(JSON.stringify(object))))
    return [];
  const result = tryWrite(cluster, { manifest: stored, verb: "delete", stored, usage: {} });
  return combined([], result).filter(({ type }) => type === "policy");
}
