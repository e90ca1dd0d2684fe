import type { ApplicationInput } from "../../model/inputs/inputs.ts";
import type { Problem } from "../../model/inputs/problem.ts";
import { equal, type Json, listAt, stringAt } from "../../model/json.ts";
import type { Document } from "../../model/kube/document.ts";
import { tryParseYamlDocuments } from "../../model/kube/yaml.ts";
import { joinPath, nameOf, parentOf } from "../../util/paths.ts";
import type { Repos } from "../open/repos.ts";
import { KUSTOMIZATION_FILES } from "../render/kustomize/references.ts";
import type { ChangedFile } from "./changed-files.ts";

/** Such a patch leaves no object under its target's name. */
const REMOVES_TARGET = /\$patch:\s*delete|\/metadata\/name\b|allowNameChange|allowKindChange/;

/** All that these Applications render, on both sides. Undefined if any of it is unknown. */
function outputOf(readers: ApplicationInput[]): Document[] | undefined {
  const renders = readers.flatMap(({ base, head }) => [base?.renders.base ?? [], head?.renders.head ?? []].flat());
  const whole = renders.flatMap((render) => (render.status === "rendered" && !render.partial ? render : []));
  return whole.length && whole.length === renders.length ? whole.flatMap(({ documents }) => documents) : undefined;
}

function unmatchedImage(entry: Json, output: Document[]): string | undefined {
  const name = stringAt(entry, "name");
  const traces = ["name", "newName", "digest"].flatMap((field) => stringAt(entry, field) ?? []);
  return output.some(({ text }) => traces.some((trace) => text.includes(trace))) ? undefined : name;
}

/** Only a plain name is judged: a pattern or a kind alone may be meant for objects that come and go. */
function unmatchedTarget(entry: Json, output: Document[]): string | undefined {
  const [kind, name = ""] = [stringAt(entry, "target", "kind"), stringAt(entry, "target", "name")];
  if (!/^[\w-]+$/.test(name) || /\W/.test(kind ?? "")) return undefined;
  // A kustomization may add a prefix or a suffix to the name.
  const isMatched = output.some(({ ref }) => ref.name.includes(name) && (!kind || ref.kind === kind));
  return isMatched ? undefined : [kind ?? [], name].flat().join(" ");
}

/** The new or edited `images` and `patches` of a kustomization that match nothing. Kustomize skips them in silence. */
export async function unmatchedEntries(files: ChangedFile[], repos: Repos): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const { path, readers, textOn } of files) {
    const output = KUSTOMIZATION_FILES.includes(nameOf(path)) && outputOf(readers);
    const [before, text] = output ? [await textOn("base"), await textOn("head")] : [];
    // A new kustomization is often a copy of another, with entries that it has no use for.
    if (!output || !before || !text) continue;
    const [[old], [now]] = [tryParseYamlDocuments(before), tryParseYamlDocuments(text)];
    const added = (list: string): Json[] =>
      listAt(now, list).filter((entry) => !listAt(old, list).some((other) => equal(entry, other)));
    const report = (list: "images" | "patches", target: string | undefined): void => {
      const [reader] = readers;
      if (!target || !reader) return;
      const line = text.split("\n").findIndex((one) => one.includes(target.split(" ").at(-1) ?? "")) + 1;
      const application = { name: reader.name, instance: reader.instance };
      problems.push({
        kind: "unmatched-entry",
        list,
        target,
        application,
        location: { path, line: line || undefined },
      });
    };
    for (const entry of added("images")) report("images", unmatchedImage(entry, output));
    for (const entry of added("patches")) {
      const file = joinPath(parentOf(path), stringAt(entry, "path") ?? "");
      const patch = await repos.subject.trees.head.files.text(file).catch(() => "");
      if (!REMOVES_TARGET.test(JSON.stringify(entry) + patch)) report("patches", unmatchedTarget(entry, output));
    }
  }
  return problems;
}
