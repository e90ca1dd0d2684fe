import { listAt, stringAt } from "../../model/json.ts";
import { startsWith } from "../../model/path.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import type { Change } from "../diff/changes.ts";
import type { RuleContext } from "./rule-context.ts";

/** Argo CD applies nothing without its controller, its repo-server and its Redis, or with settings that it cannot read. */
const COMPONENT = /-(application-controller|repo-server|redis(-ha-\w+)?)$/;
const SETTINGS = /^argocd-(cmd-params-)?cm$/;

function isVital({ ref, object }: Manifest): boolean {
  if (ref.kind === "ConfigMap") return SETTINGS.test(ref.name);
  const containers = listAt(object, "spec", "template", "spec", "containers");
  const marks = [
    ref.name,
    stringAt(object, "metadata", "labels", "app.kubernetes.io/part-of"),
    ...containers.map((container) => stringAt(container, "image")),
  ];
  return COMPONENT.test(ref.name) && marks.some((mark) => /argo-?cd/.test(mark ?? ""));
}

export interface OwnParts {
  /** Workloads that get new pods, which `kubectl rollout undo` takes back. */
  restarted: Manifest[];
  /** Settings, rights and whatever else is edited or removed. */
  others: Manifest[];
}

/** The parts of Argo CD itself that this change could break, so that nothing is left to apply a revert. */
export function ownPartsIn({ version, changes }: RuleContext): OwnParts {
  const isMoreThanLabels = ({ after, paths }: Change): boolean => !after || paths.some(([top]) => top !== "metadata");
  const restarts = ({ paths }: Change): boolean => paths.some((path) => startsWith(path, ["spec", "template"]));
  const vital =
    version.cluster.name === "in-cluster"
      ? changes.filter((change) => change.before && isVital(change.before) && isMoreThanLabels(change))
      : [];
  return {
    restarted: vital.filter(restarts).map(({ manifest }) => manifest),
    others: vital.filter((change) => !restarts(change)).map(({ manifest }) => manifest),
  };
}
