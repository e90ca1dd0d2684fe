import { at, type Json, listAt, stringAt } from "../../../model/json.ts";
import { containersOf } from "../../../model/kube/pods.ts";
import { code } from "../../../model/prose.ts";
import { uniqueBy } from "../../../util/group.ts";
import { mountsOf } from "../../analysis/mounts.ts";
import type { Rule } from "../../analysis/rule.ts";
import { didYouMean, named } from "../../analysis/words.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";
import type { NameUse } from "../../cluster/kinds/kind.ts";
import { kindOf } from "../../cluster/registry.ts";
import type { ClusterState } from "../../cluster/state/cluster.ts";
import { keysOf } from "../../cluster/state/presence.ts";
import { isStopped } from "./link.ts";

function probePorts(container: Json): NameUse[] {
  const ports = listAt(container, "ports");
  return ["startupProbe", "readinessProbe", "livenessProbe"].flatMap((probe) => {
    const port = ["httpGet", "tcpSocket", "grpc"].map((how) => at(container, probe, how, "port")).find(Boolean);
    const isName = typeof port === "string" && !/^\d+$/.test(port);
    if (!port || !(isName || ports.length)) return [];
    const known = ports.map((one) => String(at(one, isName ? "name" : "containerPort") ?? ""));
    return {
      key: `port ${port}`,
      holds: known.includes(String(port)),
      isClear: isName,
      title: "probes a port that its container lacks",
      message: `Its ${code(probe)} asks the port ${code(String(port))}, which the container ${isName ? "does not have" : "no longer declares"}. A pod whose probe fails is restarted, or gets no traffic.`,
    };
  });
}

/** Kubernetes fills in `$(NAME)` from the variables above it, and otherwise leaves the text as it is. */
function variables(container: Json): NameUse[] {
  if (listAt(container, "envFrom").length) return [];
  const env = listAt(container, "env");
  const names = env.map((one) => stringAt(one, "name") ?? "");
  const texts = [
    ...env.map((one, index) => ({ text: at(one, "value"), known: names.slice(0, index) })),
    ...[...listAt(container, "command"), ...listAt(container, "args")].map((text) => ({ text, known: names })),
  ];
  return texts.flatMap(({ text, known }) =>
    [...String(text).matchAll(/(?<!\$)\$\((\w+)\)/g)].map(([written, name = ""]) => ({
      key: `variable ${name}`,
      holds: known.includes(name),
      // Any other may be meant for a shell.
      isClear: names.includes(name),
      title: "uses a variable that is not set",
      message: `${code(name)} is ${names.includes(name) ? "set only further down its list" : "no longer set"}, so the program gets the text ${code(written)}.`,
    })),
  );
}

function subPaths(cluster: ClusterState, workload: Manifest): NameUse[] {
  return mountsOf(workload).flatMap(({ volume, subPath }) => {
    const [kind, source] = at(volume, "secret")
      ? ["Secret", at(volume, "secret")]
      : ["ConfigMap", at(volume, "configMap")];
    const name = stringAt(source, "secretName") ?? stringAt(source, "name");
    if (!subPath || !name) return [];
    const ref = { group: "", kind, namespace: workload.ref.namespace, name };
    const items = listAt(source, "items").flatMap((item) => stringAt(item, "path") ?? []);
    const files = items.length ? items : keysOf(cluster, ref);
    if (!files.length) return [];
    return {
      key: `file ${subPath}`,
      holds: files.some((file) => `./${file}/`.includes(`/${subPath.replace(/^\.\/|\/$/g, "")}/`)),
      isClear: at(source, "optional") !== true,
      title: "mounts a file that its volume lacks",
      message: `Its ${code("subPath")} is ${code(subPath)}, which the volume of ${named({ ref })} does not hold. A new pod gets an empty folder there, or cannot start.${didYouMean(subPath, files)}`,
    };
  });
}

function usesOf(cluster: ClusterState, workload: Manifest | undefined): NameUse[] {
  if (!workload?.content.mentions("containers")) return (workload && kindOf(workload.ref).namesUsed?.(workload)) ?? [];
  const own = containersOf(workload.object).flatMap((container) =>
    [...probePorts(container), ...variables(container)].map((use) => ({
      ...use,
      key: `${stringAt(container, "name")} ${use.key}`,
    })),
  );
  return [...own, ...subPaths(cluster, workload)];
}

export const undefinedName: Rule = {
  id: "undefined-name",
  severity: "warning",
  summary: "A probe's port, a `$(VARIABLE)`, a `subPath` or a template's key is not defined",
  reason: "The API server checks none of these names, so the sync applies the manifest as it is.",
  fix: "Use the same name in both places.",
  *check({ changes, merge, before, after, users }) {
    if (isStopped(merge)) return;
    const touched = changes.flatMap(({ after: now }) => {
      const readers = now?.is("/ConfigMap") || now?.is("/Secret") ? users.objectsNaming(now.ref) : [];
      return now ? [now, ...readers.map(({ stored }) => stored)] : [];
    });
    for (const resource of uniqueBy(touched, ({ key }) => key)) {
      const broken = usesOf(after, resource).filter(({ holds }) => !holds);
      const old = before.get(resource.key)?.stored ?? before.facts.baselineOf(resource.key)?.manifest;
      const earlier = broken.length ? usesOf(before, old) : [];
      for (const { key, isClear, title, message } of uniqueBy(broken, (use) => use.key)) {
        const forms = earlier.filter((use) => use.key === key);
        if (forms.length ? forms.every(({ holds }) => holds) : isClear)
          yield { resource, key, title: `${named(resource)} ${title}`, message };
      }
    }
  },
};
