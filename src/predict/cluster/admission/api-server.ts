import type { Path } from "../../../model/json.ts";
import type { Objection } from "../../../model/kube/admission.ts";
import { differsOnlyInImages } from "../../../model/kube/pods.ts";
import { parsePath, startsWith } from "../../../model/path.ts";
import { uniqueBy } from "../../../util/group.ts";
import { keyOf } from "../../../util/hash.ts";
import type { Manifest } from "../api/manifest.ts";
import type { ClusterState } from "../state/cluster.ts";
import type { Violation } from "../validation/violation.ts";
import { policiesFor } from "./policies.ts";
import type { Trial, TrialResult } from "./questions.ts";
import { hasQuota, isAsOnTargetBranch, isGoverned, takeOnTrust, tryWrite } from "./questions.ts";
import type { AdmissionRequest, Refusal } from "./step.ts";
import { modelViolations } from "./validation.ts";

/** The faults that our model must find itself. The server is sent the merged object, in which they no longer show. */
const NOT_ASKED: readonly Violation["type"][] = ["too-large", "unknown-field", "duplicate", "list-key"];

function trialOf({ manifest, method, live, result }: AdmissionRequest, modelRefuses: boolean): Trial {
  if (!live)
    return { manifest, verb: method === "server" ? "apply" : "create", usage: { without: manifest.key }, modelRefuses };
  const write =
    method === "replace" ? ({ manifest, verb: "replace" } as const) : ({ manifest: result, verb: "patch" } as const);
  return { ...write, stored: live.stored, usage: {}, modelRefuses };
}

/**
 * Adds the server's objection to our model's matching violation, if any, which often knows the exact field and a better
 * fix.
 */
function violationOf(objection: Objection, modelled: Violation[], result: TrialResult): Violation {
  const path = parsePath(objection.field ?? "");
  const likely = result.isDoubtful(objection);
  if (objection.by !== "validation") return { type: "policy", path, detail: "is refused", objection, likely };
  const { isImmutable = false } = objection;
  const keys = (steps: Path): Path => steps.filter((step) => typeof step === "string");
  const overlaps = (one: Violation): boolean =>
    startsWith(keys(one.path), keys(path)) || startsWith(keys(path), keys(one.path));
  // We gave the server a made-up value for what the cluster allocated, so its refusal to change that is not certain.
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

/** What the real API server and Kyverno refuse or warn of. Where the server has no say, the tables of immutable fields stand. */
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

/**
 * Asks the API server about a write. One that differs from the target branch only in images is taken to be valid,
 * unless a policy, a quota or a CRD could care.
 */
export function validation(request: AdmissionRequest, cluster: ClusterState): Refusal[] {
  const { manifest, method, live, result } = request;
  const operation = live ? "UPDATE" : "CREATE";
  if (cluster.facts.answers.asksEverything || isGoverned(cluster, manifest, operation)) return judge(request, cluster);
  // A CRD's rules may look at an image too.
  const isBuiltIn = cluster.facts.api.isBuiltIn(manifest.ref);
  if (!live) {
    const baseline = cluster.facts.baselineOf(manifest.key);
    const isRepeat =
      baseline?.method === method &&
      (isBuiltIn ? isAsOnTargetBranch(cluster, manifest) : manifest.isSameTextAs(baseline.manifest));
    return isRepeat && !hasQuota(cluster, manifest)
      ? takeOnTrust(cluster, manifest, operation)
      : judge(request, cluster);
  }
  const modelled = modelViolations(request);
  return isBuiltIn && !modelled.length && differsOnlyInImages(live.stored.object, result.object)
    ? takeOnTrust(cluster, manifest, operation)
    : judge(request, cluster, modelled);
}

/** Only a policy that names the operation refuses a deletion. */
export function deletionViolations(cluster: ClusterState, stored: Manifest): Violation[] {
  const { builtIn, kyverno } = policiesFor(cluster, stored, "DELETE");
  if (![...builtIn, ...kyverno].some(({ object }) => /"DELETE"|"operations":\["\*"/.test(JSON.stringify(object))))
    return takeOnTrust(cluster, stored, "DELETE");
  const result = tryWrite(cluster, { manifest: stored, verb: "delete", stored, usage: {} });
  return combined([], result).filter(({ type }) => type === "policy");
}
