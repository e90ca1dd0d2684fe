import type { Assumption, RenderedBranch } from "../inputs/assumption.ts";
import { code, list } from "../prose.ts";
import { describeCauses } from "./unchecked.ts";

function describeRenderedBranch({ by, branch, staging }: RenderedBranch): string {
  if (by === "ci") return `CI is taken to render this change into ${code(branch)}, from where it syncs.`;
  return staging
    ? `The hydrator writes to ${code(staging)}, so the sync shown starts only once that is merged into ${code(branch)}.`
    : `The hydrator is taken to write this change to ${code(branch)}, from where it syncs.`;
}

/** "a is" or "a and b are". */
function listed(items: string[]): string {
  return `${list(items)} ${items.length > 1 ? "are" : "is"}`;
}

export function describeAssumption(assumption: Assumption): string {
  switch (assumption.kind) {
    case "repository-url":
      return `This clone has no remote \`origin\`, so it is taken to be ${code(assumption.url)}.`;
    case "possible-alias":
      return `The Applications here name ${code(assumption.url)}, which is taken for another repository. If that is this repository too, add it to \`aliases\` in \`.syncplan.yaml\`.`;
    case "missing-files":
      return `This clone lacks the Git objects of ${list(assumption.paths.map(code))}, where no Application is taken to be declared.`;
    case "unreadable-schemas":
      return `These files of the schema catalogue are not valid JSON, and were passed over: ${list(assumption.files.map(code))}.`;
    case "config-edited":
      return "The edit to `.syncplan.yaml` takes effect once it is merged.";
    case "config-mended":
      return `The target branch's ${code(assumption.path)} is invalid. This change corrects it, and is planned with the defaults.`;
    case "versions": {
      const { argocd, kubernetes } = assumption;
      const versions = [argocd && `Argo CD ${argocd}`, kubernetes && `Kubernetes ${kubernetes}`];
      return `${listed(versions.flatMap((version) => version ?? []))} assumed.`;
    }
    case "version-in-git":
      return `Argo CD is taken to be ${list(assumption.versions)}, which this repository installs.`;
    case "version-unknown":
      return `syncplan does not know Argo CD ${assumption.version}, and takes it to behave as ${assumption.modelled} does.`;
    case "progressive-syncs":
      return "An ApplicationSet has a `RollingSync`, so progressive syncs are taken to be turned on.";
    case "other-tool-version":
      return `${code(assumption.tool)} ${assumption.used} is taken to render as ${assumption.bundled} does, which this Argo CD bundles.`;
    case "assumed-applications":
      return `No known Application reads ${list(assumption.files.map(code))}. Each is planned as an environment, with automated sync and prune assumed.`;
    case "not-deployed":
      return `No known Application reads ${list(assumption.paths.map(code))}, so nothing is taken to deploy ${assumption.paths.length > 1 ? "them" : "it"}.`;
    case "only-found":
      return `${listed(assumption.names.map(code))} only found in the files, could not be rendered, and ${assumption.names.length > 1 ? "are" : "is"} taken not to exist. Other Applications account for this change.`;
    case "stand-in-cluster":
      return `The clusters of ${list(assumption.sets.map(code))} are not known, so one stand-in cluster is planned. \`syncplan doctor\` drafts the list.`;
    case "served-apis":
      return `A chart asks for ${list(assumption.apis.map(code))}. The cluster is taken to serve that, since this repository defines or uses it.`;
    case "neighbours-unseen":
      return `Not all the files of ${list(assumption.names.map(code))} could be had. Nothing in them is taken to bear on this change.`;
    case "rendered-branch":
      return describeRenderedBranch(assumption);
    case "live-applications-missed":
      return `${describeCauses(assumption.cause)} Any Application that exists only in that Argo CD was not checked.`;
  }
}
