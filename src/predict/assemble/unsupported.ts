import { unsupportedAnnotations } from "../../model/argocd/support.ts";
import { code } from "../../model/prose.ts";
import type { UncheckedCause } from "../../model/unchecked.ts";
import { unique } from "../../util/group.ts";
import type { RuleContext } from "../analysis/rule-context.ts";

/** What an affected Application uses of Argo CD that the simulation does not follow. */
export function unsupportedCauses({ input, version, application, catalog, changes }: RuleContext): UncheckedCause[] {
  if (input.selection !== "affected") return [];
  const { set } = version;
  const { project: name } = application.spec;
  const project = catalog.instanceOf(input)?.projects.head.find(({ object }) => object.metadata.name === name);
  const inResources = changes.flatMap(({ after }) => (after ? unsupportedAnnotations(after.annotations) : []));
  const found: [string, string[] | undefined][] = [
    [
      "The Application",
      [...(application.unsupported ?? []), ...unsupportedAnnotations(application.metadata.annotations)],
    ],
    [`ApplicationSet ${code(set?.name ?? "")}`, set?.unsupported],
    [`Project ${code(name)}`, project?.object.unsupported],
    ["A changed resource", unique(inResources)],
  ];
  const causes = found.flatMap(([holder, names]): UncheckedCause[] =>
    names?.length ? [{ kind: "unsupported", holder, names }] : [],
  );
  return set?.ignoresEdit === "some" ? [...causes, { kind: "partly-ignored", set: set.name }] : causes;
}
