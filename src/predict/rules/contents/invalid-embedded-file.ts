import { isObject } from "../../../model/json.ts";
import { tryParseYamlDocuments } from "../../../model/kube/yaml.ts";
import { formatPath } from "../../../model/path.ts";
import { code } from "../../../model/prose.ts";
import type { Language, SyntaxCheck } from "../../../model/syntax.ts";
import type { EditedText } from "../../analysis/embedded.ts";
import type { Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";

const BY_NAME: readonly [RegExp, Language][] = [
  [/(^|\.)json$/i, "JSON"],
  [/\.ya?ml$/i, "YAML"],
  [/\.toml$/i, "TOML"],
  [/\.xml$/i, "XML"],
];

/** A template's logic, after which the text need not parse at all. */
const LOGIC = /\{\{-?\s*(if|range|with|define|end|#\w+)\b|\{%|<%|^\s*(\{\{.*\}\}|\$\{?\w+\}?)\s*$/m;
const PLACEHOLDER = /\{\{.*?\}\}|\$\{[^}\n]*\}|\$\(\w+\)|\$[A-Za-z_]\w*|<path:[^>\n]*>|(__|@|%)[A-Z][A-Z\d_]*\1/g;
/** JSON with comments, with bare keys, or with one document on each line. Many programs read these. */
const JSON_DIALECT = /(^|\s)\/[/*]|[{,]\s*[\w$]+\s*:|^\{.*\}\r?\n\{/m;

const isFile = ({ resource, path }: EditedText): boolean =>
  path[0] === "data" && (resource.is("/ConfigMap") || resource.is("/Secret"));

/** A script or a `.conf` file can happen to be YAML too, but seldom with a map or a list inside a map. */
function isNestedYaml(text: string): boolean {
  const [first] = tryParseYamlDocuments(text);
  return isObject(first) && Object.values(first).some((value) => typeof value === "object" && value !== null);
}

/** By its name, or else by what it was before. */
function languageOf(edited: EditedText): Language | undefined {
  const { name, text, old = "" } = edited;
  // An annotation or a label may end like a file's name and hold a checksum, and another field may hold a path.
  const isDocument = isFile(edited) || /^\s*[{[<]|\n./.test(text);
  const named = isDocument ? BY_NAME.find(([pattern]) => pattern.test(name))?.[1] : undefined;
  if (named) return named;
  if ([old, text].every((one) => /^\s*(\{\s*"|\[\s*[{"])/.test(one))) return "JSON";
  if ([old, text].every((one) => /^\s*<\?xml/.test(one))) return "XML";
  // An INI file can look like TOML, but has no such heading.
  if (isFile(edited) && /^\s*\[\[[\w.]+\]\]/m.test(old)) return "TOML";
  return isFile(edited) && !/\.(sh|tm?pl|j2|template|txt|md)$/.test(name) && isNestedYaml(old) ? "YAML" : undefined;
}

function isTemplate(syntax: SyntaxCheck, language: Language, text: string): boolean {
  let count = 0;
  // Each placeholder becomes a different number, since two equal ones could make a repeated key.
  return (
    LOGIC.test(text) ||
    !syntax(
      language,
      text.replace(PLACEHOLDER, () => String(++count)),
    )
  );
}

export const invalidEmbeddedFile: Rule = {
  id: "invalid-embedded-file",
  severity: "warning",
  summary: "JSON, YAML, TOML or XML inside a manifest no longer parses",
  reason: "To Kubernetes it is only text, so the sync succeeds. The program that reads it crashes, or ignores it.",
  fix: "Correct the syntax.",
  *check({ editedTexts, syntax, renders: { head } }) {
    const hasPlaceholders = head?.status === "rendered" && head.placeholders;
    for (const edited of editedTexts()) {
      const { resource, path, name, text, old } = edited;
      const isSecret = resource.is("/Secret");
      const language = text.trim() && !(isSecret && hasPlaceholders) && languageOf(edited);
      const fault = language && syntax(language, text);
      if (!language || !fault || isTemplate(syntax, language, text)) continue;
      const isExcused = old ? syntax(language, old) : language === "JSON" && JSON_DIALECT.test(text);
      if (isExcused) continue;
      const field = formatPath(path, resource.object);
      const subject = `${code(isFile(edited) ? name : field)} of ${named(resource)}`;
      yield {
        resource,
        field,
        title: `${subject} is not valid ${language}`,
        message: `It ${old ? "parsed before, and now " : ""}fails to parse at its line ${fault.line}${isSecret ? "" : `: ${fault.reason}`}. The sync succeeds, and whatever reads it will most likely refuse it.`,
      };
    }
  },
};
