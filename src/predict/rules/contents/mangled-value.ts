import { addressOfImage } from "../../../model/kube/image.ts";
import { podSpecPath } from "../../../model/kube/pods.ts";
import { formatPath } from "../../../model/path.ts";
import { code } from "../../../model/prose.ts";
import type { EditedText } from "../../analysis/embedded.ts";
import type { Rule } from "../../analysis/rule.ts";
import { field, named } from "../../analysis/words.ts";

const TRACES: readonly [RegExp, string][] = [
  [/%![a-z]\((<nil>|MISSING|\w+=)/, "what Go's `printf` prints for a missing or mistyped value"],
  // In a file or a query, these words may well be meant.
  [/^[^\n"'|]*<(nil|no value)>[^\n"'|]*$/, "what a template prints for a missing value"],
  [/^<{7} [\s\S]*^={7}\r?$[\s\S]*^>{7} /m, "the marks of a merge conflict"],
];

/** A plugin, a webhook or OpenShift fills these in later. */
const FILLED_LATER = /^\s*(auto|_)?$|\$|\{\{|<|^[A-Z_]+(:|$)|^ko:/;

function faultOf({ resource, path, name, text, old = "" }: EditedText): string | undefined {
  const trace = TRACES.find(([pattern]) => pattern.test(text) && !pattern.test(old));
  if (trace) return `holds ${trace[1]}`;
  const isImage =
    name === "image" &&
    path.slice(0, -3).join() === podSpecPath(resource.object)?.join() &&
    /ontainers$/.test(String(path.at(-3))) &&
    !FILLED_LATER.test(text);
  return isImage && (text.endsWith(":") || !addressOfImage(text))
    ? `is ${code(text)}, which is no valid name of an image, so its pods cannot start`
    : undefined;
}

export const mangledValue: Rule = {
  id: "mangled-value",
  severity: "warning",
  summary: "A value shows that a template or a merge went wrong",
  reason:
    "The API server takes any text as an image, a variable or a file: one with no tag, or with `<nil>` in it, too.",
  fix: "Set the value that the template reads, or correct the text.",
  *check({ editedTexts, renders: { head } }) {
    if (head?.status !== "rendered" || head.placeholders) return;
    for (const edited of editedTexts()) {
      const { resource, path } = edited;
      const fault = faultOf(edited);
      if (!fault) continue;
      yield {
        resource,
        field: formatPath(path, resource.object),
        title: `${named(resource)} has a broken value`,
        message: `${field(resource, path)} ${fault}.`,
      };
    }
  },
};
