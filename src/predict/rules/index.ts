import type { Rule } from "../analysis/rule.ts";
import { allPodsDown } from "./consequences/all-pods-down.ts";
import { autoscalerOverQuota } from "./consequences/autoscaler-over-quota.ts";
import { broadRights } from "./consequences/broad-rights.ts";
import { brokenLink } from "./consequences/broken-link.ts";
import { databaseVersion } from "./consequences/database-version.ts";
import { emptyVolume } from "./consequences/empty-volume.ts";
import { halfApplied } from "./consequences/half-applied.ts";
import { imageHeldBack } from "./consequences/image-held-back.ts";
import { newlyExposed } from "./consequences/newly-exposed.ts";
import { newlyPrivileged } from "./consequences/newly-privileged.ts";
import { rolloutPauses } from "./consequences/rollout-pauses.ts";
import { scaledToZero } from "./consequences/scaled-to-zero.ts";
import { sealedForAnother } from "./consequences/sealed-for-another.ts";
import { trafficBlocked } from "./consequences/traffic-blocked.ts";
import { twoOwners } from "./consequences/two-owners.ts";
import { undefinedName } from "./consequences/undefined-name.ts";
import { variableRenamed } from "./consequences/variable-renamed.ts";
import { versionUnserved } from "./consequences/version-unserved.ts";
import { healthCheckFails } from "./contents/health-check-fails.ts";
import { invalidEmbeddedFile } from "./contents/invalid-embedded-file.ts";
import { invalidQuery } from "./contents/invalid-query.ts";
import { mangledValue } from "./contents/mangled-value.ts";
import { unknownApiGroup } from "./contents/unknown-api-group.ts";
import { wrongUnit } from "./contents/wrong-unit.ts";
import { applicationDeleted } from "./deletion/application-deleted.ts";
import { claimsDeletedWithPods } from "./deletion/claims-deleted-with-pods.ts";
import { dataLoss } from "./deletion/data-loss.ts";
import { dataServerDeleted } from "./deletion/data-server-deleted.ts";
import { leftRunning } from "./deletion/left-running.ts";
import { prunableData } from "./deletion/prunable-data.ts";
import { prunedStillUsed } from "./deletion/pruned-still-used.ts";
import { revertFails } from "./deletion/revert-fails.ts";
import { syncRace } from "./deletion/sync-race.ts";
import { versionAssumed } from "./deletion/version-assumed.ts";
import { alreadyUnhealthy } from "./drift/already-unhealthy.ts";
import { driftOverwritten } from "./drift/drift-overwritten.ts";
import { ignoreMatchesNothing } from "./drift/ignore-matches-nothing.ts";
import { ignoreNotRespected } from "./drift/ignore-not-respected.ts";
import { injectedField } from "./drift/injected-field.ts";
import { liveNotChecked } from "./drift/live-not-checked.ts";
import { operationInProgress } from "./drift/operation-in-progress.ts";
import { replicasBesideAutoscaler } from "./drift/replicas-beside-autoscaler.ts";
import { replicasRemoved } from "./drift/replicas-removed.ts";
import { ridesAlong } from "./drift/rides-along.ts";
import { staysOutOfSync } from "./drift/stays-out-of-sync.ts";
import { stillFailing } from "./drift/still-failing.ts";
import { unstableOutput } from "./drift/unstable-output.ts";
import { imageMissing } from "./evidence/image-missing.ts";
import { platformDropped } from "./evidence/platform-dropped.ts";
import { schemaMismatch } from "./evidence/schema-mismatch.ts";
import { stageSkipped } from "./evidence/stage-skipped.ts";
import { stayTooShort } from "./evidence/stay-too-short.ts";
import { chartNameIgnored } from "./inputs/chart-name-ignored.ts";
import { coercedValue } from "./inputs/coerced-value.ts";
import { dependsOnApi } from "./inputs/depends-on-api.ts";
import { droppedValue } from "./inputs/dropped-value.ts";
import { duplicateResource } from "./inputs/duplicate-resource.ts";
import { encryptedChange } from "./inputs/encrypted-change.ts";
import { floatingRevision } from "./inputs/floating-revision.ts";
import { invalidFile } from "./inputs/invalid-file.ts";
import { mergeConflict } from "./inputs/merge-conflict.ts";
import { notChecked } from "./inputs/not-checked.ts";
import { pluginChanged } from "./inputs/plugin-changed.ts";
import { regoDenied } from "./inputs/rego-denied.ts";
import { renderFailed } from "./inputs/render-failed.ts";
import { repeatedKey } from "./inputs/repeated-key.ts";
import { revisionMissing } from "./inputs/revision-missing.ts";
import { unusedValue } from "./inputs/unused-value.ts";
import { configNotReloaded } from "./lifecycle/config-not-reloaded.ts";
import { hookDeletePolicy } from "./lifecycle/hook-delete-policy.ts";
import { hookDeletesItself } from "./lifecycle/hook-deletes-itself.ts";
import { hookReadsOldCopy } from "./lifecycle/hook-reads-old-copy.ts";
import { hookRecreatesResource } from "./lifecycle/hook-recreates-resource.ts";
import { installHookEverySync } from "./lifecycle/install-hook-every-sync.ts";
import { jobNamePerCommit } from "./lifecycle/job-name-per-commit.ts";
import { jobTtl } from "./lifecycle/job-ttl.ts";
import { jobWithoutDeadline } from "./lifecycle/job-without-deadline.ts";
import { migrationRunsAgain } from "./lifecycle/migration-runs-again.ts";
import { mixedHookAnnotations } from "./lifecycle/mixed-hook-annotations.ts";
import { rollingUpdateSingleNodeClaim } from "./lifecycle/rolling-update-single-node-claim.ts";
import { selectiveSyncSkipsHooks } from "./lifecycle/selective-sync-skips-hooks.ts";
import { workloadsRestart } from "./lifecycle/workloads-restart.ts";
import { annotationTooLarge } from "./refusals/annotation-too-large.ts";
import { forceConflict } from "./refusals/force-conflict.ts";
import { immutableField } from "./refusals/immutable-field.ts";
import { invalidManifest } from "./refusals/invalid-manifest.ts";
import { missingCrd } from "./refusals/missing-crd.ts";
import { missingNamespace } from "./refusals/missing-namespace.ts";
import { policyDenied } from "./refusals/policy-denied.ts";
import { policyRefusesExisting } from "./refusals/policy-refuses-existing.ts";
import { policyWarns } from "./refusals/policy-warns.ts";
import { projectDenied } from "./refusals/project-denied.ts";
import { pruneEverything } from "./refusals/prune-everything.ts";
import { removedApi } from "./refusals/removed-api.ts";
import { sharedResource } from "./refusals/shared-resource.ts";
import { automationTurnedOn } from "./unapplied/automation-turned-on.ts";
import { hookOnlyChange } from "./unapplied/hook-only-change.ts";
import { ignoredChange } from "./unapplied/ignored-change.ts";
import { neverApplied } from "./unapplied/never-applied.ts";
import { notDeployed } from "./unapplied/not-deployed.ts";
import { notSynced } from "./unapplied/not-synced.ts";
import { outsideGeneratePaths } from "./unapplied/outside-generate-paths.ts";
import { pinnedRevision } from "./unapplied/pinned-revision.ts";
import { removalNotSeen } from "./unapplied/removal-not-seen.ts";
import { rendersNothing } from "./unapplied/renders-nothing.ts";
import { repeatedMergeKey } from "./unapplied/repeated-merge-key.ts";
import { rolloutHeld } from "./unapplied/rollout-held.ts";
import { setPolicy } from "./unapplied/set-policy.ts";
import { syncParentFirst } from "./unapplied/sync-parent-first.ts";
import { syncWindow } from "./unapplied/sync-window.ts";
import { unknownField } from "./unapplied/unknown-field.ts";
import { unwatchedNamespace } from "./unapplied/unwatched-namespace.ts";
import { autoscalerTargetMissing } from "./waits/autoscaler-target-missing.ts";
import { claimInUse } from "./waits/claim-in-use.ts";
import { claimNotBound } from "./waits/claim-not-bound.ts";
import { databaseNotReady } from "./waits/database-not-ready.ts";
import { deletionHookBlocked } from "./waits/deletion-hook-blocked.ts";
import { healthUnknown } from "./waits/health-unknown.ts";
import { hookDeadlock } from "./waits/hook-deadlock.ts";
import { newClusterDeadlock } from "./waits/new-cluster-deadlock.ts";
import { noHealthCheck } from "./waits/no-health-check.ts";
import { operatorWaits } from "./waits/operator-waits.ts";
import { pausedWorkload } from "./waits/paused-workload.ts";
import { podRefused } from "./waits/pod-refused.ts";
import { podsCannotStart } from "./waits/pods-cannot-start.ts";
import { pruneConfirm } from "./waits/prune-confirm.ts";
import { undeclaredReference } from "./waits/undeclared-reference.ts";
import { waitsForOtherApplication } from "./waits/waits-for-other-application.ts";
import { waveDeadlock } from "./waits/wave-deadlock.ts";

/** One group for each folder, in the order of the rule reference. */
export const ruleGroups: readonly { title: string; rules: Rule[] }[] = [
  {
    title: "What cannot be read or rendered",
    rules: [
      dependsOnApi,
      chartNameIgnored,
      coercedValue,
      repeatedKey,
      droppedValue,
      duplicateResource,
      encryptedChange,
      floatingRevision,
      invalidFile,
      mergeConflict,
      notChecked,
      pluginChanged,
      regoDenied,
      renderFailed,
      revisionMissing,
      unusedValue,
    ],
  },
  {
    title: "What Argo CD or the API server refuses",
    rules: [
      annotationTooLarge,
      forceConflict,
      immutableField,
      invalidManifest,
      missingCrd,
      missingNamespace,
      policyDenied,
      policyRefusesExisting,
      policyWarns,
      projectDenied,
      pruneEverything,
      removedApi,
      sharedResource,
    ],
  },
  {
    title: "What the sync waits for",
    rules: [
      autoscalerTargetMissing,
      claimInUse,
      claimNotBound,
      databaseNotReady,
      deletionHookBlocked,
      healthUnknown,
      hookDeadlock,
      newClusterDeadlock,
      noHealthCheck,
      operatorWaits,
      pausedWorkload,
      podRefused,
      podsCannotStart,
      pruneConfirm,
      undeclaredReference,
      waitsForOtherApplication,
      waveDeadlock,
    ],
  },
  {
    title: "What is deleted, or left behind",
    rules: [
      applicationDeleted,
      claimsDeletedWithPods,
      dataLoss,
      dataServerDeleted,
      leftRunning,
      prunableData,
      prunedStillUsed,
      revertFails,
      syncRace,
      versionAssumed,
    ],
  },
  {
    title: "What no longer works afterwards, or must not be overlooked",
    rules: [
      allPodsDown,
      autoscalerOverQuota,
      broadRights,
      brokenLink,
      undefinedName,
      sealedForAnother,
      trafficBlocked,
      databaseVersion,
      emptyVolume,
      halfApplied,
      imageHeldBack,
      newlyExposed,
      newlyPrivileged,
      rolloutPauses,
      scaledToZero,
      twoOwners,
      variableRenamed,
      versionUnserved,
    ],
  },
  {
    title: "What Kubernetes takes as mere text",
    rules: [healthCheckFails, invalidEmbeddedFile, invalidQuery, mangledValue, unknownApiGroup, wrongUnit],
  },
  {
    title: "What a registry, a catalogue or an earlier environment says",
    rules: [imageMissing, platformDropped, schemaMismatch, stageSkipped, stayTooShort],
  },
  {
    title: "What starts a sync, and what goes unapplied",
    rules: [
      automationTurnedOn,
      hookOnlyChange,
      ignoredChange,
      neverApplied,
      notDeployed,
      notSynced,
      outsideGeneratePaths,
      pinnedRevision,
      removalNotSeen,
      rendersNothing,
      repeatedMergeKey,
      rolloutHeld,
      setPolicy,
      syncParentFirst,
      syncWindow,
      unknownField,
      unwatchedNamespace,
    ],
  },
  {
    title: "Advice on patterns that the change brings in",
    rules: [
      configNotReloaded,
      hookDeletePolicy,
      hookReadsOldCopy,
      hookRecreatesResource,
      installHookEverySync,
      jobNamePerCommit,
      hookDeletesItself,
      jobTtl,
      jobWithoutDeadline,
      migrationRunsAgain,
      mixedHookAnnotations,
      rollingUpdateSingleNodeClaim,
      selectiveSyncSkipsHooks,
      workloadsRestart,
    ],
  },
  {
    title: "Where Git and the cluster differ",
    rules: [
      alreadyUnhealthy,
      driftOverwritten,
      ignoreMatchesNothing,
      ignoreNotRespected,
      injectedField,
      liveNotChecked,
      operationInProgress,
      stillFailing,
      replicasBesideAutoscaler,
      replicasRemoved,
      ridesAlong,
      staysOutOfSync,
      unstableOutput,
    ],
  },
];

export const rules: readonly Rule[] = ruleGroups.flatMap((group) => group.rules);
