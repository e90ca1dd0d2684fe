import { at, listAt, stringAt } from "../../../model/json.ts";
import { containersOf, podSpecOf } from "../../../model/kube/pods.ts";
import { code, list } from "../../../model/prose.ts";
import { unique } from "../../../util/group.ts";
import type { Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";

const SHARED_WITH_HOST = ["hostNetwork", "hostPID", "hostIPC"];

function privilegesOf(manifest: Manifest | undefined): string[] {
  const object = manifest?.content.mentions("containers") ? manifest.object : {};
  const contexts = containersOf(object).map((container) => at(container, "securityContext"));
  const capabilities = contexts.flatMap((context) => listAt(context, "capabilities", "add")).map(String);
  const paths = listAt(podSpecOf(object), "volumes").flatMap((volume) => stringAt(volume, "hostPath", "path") ?? []);
  return unique([
    ...(contexts.some((context) => at(context, "privileged") === true) ? ["privileged: true"] : []),
    ...SHARED_WITH_HOST.filter((field) => at(podSpecOf(object), field) === true),
    ...capabilities.filter((name) => /^(CAP_)?(ALL|SYS_ADMIN)$/.test(name)),
    ...paths
      .filter((path) => path === "/" || /(docker|containerd|crio)\.sock$/.test(path))
      .map((path) => `hostPath: ${path}`),
  ]);
}

export const newlyPrivileged: Rule = {
  id: "newly-privileged",
  severity: "warning",
  summary: "A workload gains control of its node",
  reason:
    "A privileged container, the host's namespaces, its root folder or its container runtime each let a pod take the node over.",
  fix: "If the workload does not need this, remove it and add only the capabilities that it uses.",
  *check({ changes, before: cluster }) {
    // A workload that only gets a new name keeps what it had.
    const removed = changes.filter(({ after }) => !after).flatMap(({ before }) => privilegesOf(before));
    for (const { manifest, before, after: resource } of changes) {
      // So does one that only moves to another Application.
      const old = before ?? cluster.get(manifest.key)?.stored;
      const had = old ? privilegesOf(old) : removed;
      const gained = privilegesOf(resource).filter((privilege) => !had.includes(privilege));
      if (resource && gained.length)
        yield {
          resource,
          title: `${named(resource)} becomes privileged`,
          message: `Its pods gain ${list(gained.map(code))}.`,
        };
    }
  },
};
