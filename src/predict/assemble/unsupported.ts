import { unsupportedAnnotations } from "../../model/argocd/support.ts";
import { code } from "../../model/prose.ts";
import type { UncheckedCause } from "../../model/unchecked.ts";
import { unique } from "../../util/group.ts";
import type { RuleContext } from "../analysis/rule-context.ts";

/** The settings that turn off a tool or the cluster that the Application uses. */
function turnedOffFor({ version, renders, settings }: RuleContext): string[] {
  const tools = (renders.head?.status === "rendered" && renders.head.tools) || [];
  const needed = tools.map(({ name }) => `${name}.enable`);
  if (version.cluster.name === "in-cluster") needed.push("cluster.inClusterEnabled");
  const { turnedOff } = settings;
  return turnedOff.filter((key) => needed.includes(key)).map((key) => `${key}: false`);
}

/** What an affected Application uses of Argo CD that the simulation does not follow. */
export function unsupportedCauses(context: RuleContext): UncheckedCause[] {
  const { input, version, application, circle, changes } = context;
  if (input.selection !== "affected") return [];
  const { set } = version;
  const { project: name } = application.spec;
  const project = circle.instance?.projects.head.find(({ object }) => object.metadata.name === name);
  const inResources = changes.flatMap(({ after }) => (after ? unsupportedAnnotations(after.annotations) : []));
  const found: [string, string[] | undefined][] = [
    [
      "The Application",
      [...(application.unsupported ?? []), ...unsupportedAnnotations(application.metadata.annotations)],
    ],
    [`ApplicationSet ${code(set?.name ?? "")}`, set?.unsupported],
    [`Project ${code(name)}`, project?.object.unsupported],
    ["`argocd-cm`", turnedOffFor(context)],
    ["A changed resource", unique(inResources)],
  ];
  const causes = found.flatMap(([holder, names]): UncheckedCause[] =>
    names?.length ? [{ kind: "unsupported", holder, names }] : [],
  );
  return set?.ignoresEdit === "some" ? [...causes, { kind: "partly-ignored", set: set.name }] : causes;
}
