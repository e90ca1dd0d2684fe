import { code } from "../prose.ts";
import type { MachineCause } from "../unchecked.ts";
import type { Explainers } from "./explanation.ts";
import { bySetting } from "./explanation.ts";

const LIMITS = {
  file: ["is larger than the limit on one file", "SYNCPLAN_MAX_FILE_MB"],
  download: ["is larger than the limit on one download", "SYNCPLAN_MAX_DOWNLOAD_MB"],
  time: ["went past the limit on its time", "SYNCPLAN_RENDER_SECONDS"],
  output: ["went past the limit on its output", "SYNCPLAN_MAX_OUTPUT_MB"],
  objects: ["has more objects than the limit", "SYNCPLAN_MAX_OBJECTS"],
  memory: ["went past the limit on its memory", "SYNCPLAN_RENDER_MEMORY_MB"],
} as const;

export const MACHINE: Explainers<Exclude<MachineCause, { kind: "not-judged" }>> = {
  limit: ({ limit, subject }) => {
    const [what, setting] = LIMITS[limit];
    return bySetting(`${limit === "objects" ? subject : code(subject)} ${what}.`, setting, (name) => `Raise ${name}.`);
  },
  "tool-missing": ({ tool, version, output }) =>
    output === undefined
      ? {
          reason: `${code(tool)} ${version} is missing, and syncplan is offline.`,
          remedy: "Put it on the PATH, or run `syncplan doctor --install` while online.",
        }
      : { reason: `${code(tool)} ${version} could not be installed.`, remedy: "Put it on the PATH.", output },
  "tool-not-started": (cause) => ({
    reason: `${code(cause.tool)} could not be started (${cause.code}).`,
    remedy: "Run `syncplan doctor`.",
  }),
  "tool-failed": ({ tool, output }) => ({ reason: `${code(tool)} failed.`, remedy: "Run `syncplan doctor`.", output }),
  "api-server-version": ({ version }) =>
    bySetting(
      `syncplan has no API server for Kubernetes ${version}.`,
      "kubernetesVersion",
      (name) => `Set ${name} to the nearest version that it has.`,
    ),
  "missing-object": ({ path }) => ({
    reason: `This clone lacks the Git object of ${code(path)}.`,
    remedy: "Run `git fetch --refetch`, or clone the repository again without a filter.",
  }),
  "policy-failed": ({ policy, output }) => ({
    reason: `Kyverno's CLI could not run ${code(policy)}.`,
    remedy: "Correct the policy, or put the `kyverno` of the cluster's version on the PATH.",
    output,
  }),
  "too-many-refusals": () => ({
    reason: "Each refusal led to another, and the last writes were not tried.",
    remedy: "Fix the errors that were found, and plan again.",
  }),
  "rego-calls-out": ({ file, name }) => ({
    reason: `${code(file)} uses ${code(name)}, and a policy may read neither the network nor this machine's files.`,
    remedy: "Put what it needs in a data file beside it.",
  }),
  disk: (cause) => ({
    reason: `Its files could not be written to a temporary folder (${cause.code}).`,
    remedy: "Check that the temporary folder has room, and that no file name is too long.",
  }),
  bug: ({ error, place }) => ({
    reason: `syncplan could not handle its input (${error} in ${place}).`,
    remedy: "Report this as a bug.",
  }),
};
