import { at, type Json, type Path, stringAt, stringsIn } from "../../../model/json.ts";
import { tryParseYamlDocuments } from "../../../model/kube/yaml.ts";
import { formatPath } from "../../../model/path.ts";
import { code } from "../../../model/prose.ts";
import type { SyntaxCheck, SyntaxFault } from "../../../model/syntax.ts";
import type { EditedText } from "../../analysis/embedded.ts";
import type { Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";

/** In a rule, a panel of a dashboard, and an alert of Grafana's. */
const QUERY_FIELD = /(^|\.)(groups\.\d+\.rules\.\d+|targets\.\d+|data\.\d+\.model)\.expr$/;
const STRING_OR_COMMENT = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`|#.*/g;
const VARIABLE = /\$\{[^}]*\}|\$\w+|\[\[\w+\]\]/g;
const LONGEST_QUOTE = 200;

/** Loki's queries stand in the same field. */
function isForAnotherSource(document: Json, path: Path): boolean {
  const types = [-1, -3].map((end) => stringAt(document, ...path.slice(0, end), "datasource", "type"));
  const type = types.find(Boolean);
  return (
    (type !== undefined && !/prometheus|victoria/.test(type)) || at(document, ...path.slice(0, -1), "hide") === true
  );
}

function queriesIn(document: Json): string[] {
  return [...stringsIn(document)].flatMap(([path, query]) =>
    QUERY_FIELD.test(path.join(".")) && query.trim() && !isForAnotherSource(document, path) ? query : [],
  );
}

/** A field is a query itself, or holds a dashboard or a file of rules. */
function queriesOf({ path }: EditedText, text = ""): string[] {
  if (QUERY_FIELD.test(path.join("."))) return text ? [text] : [];
  return text.includes("expr") ? tryParseYamlDocuments(text).flatMap(queriesIn) : [];
}

/** Wrong in PromQL, and in its relatives MetricsQL and LogQL too. */
function hasUnpairedBracket(query: string): boolean {
  const bare = query.replace(STRING_OR_COMMENT, "");
  const count = (sign: string): number => bare.split(sign).length;
  return /["'`]/.test(bare) || ["()", "[]", "{}"].some(([open = "", close = ""]) => count(open) !== count(close));
}

/** A variable in a range stands for a duration. Anywhere else it may stand for anything, so only brackets count. */
function faultIn(syntax: SyntaxCheck, query: string, isKnownToBePromQl: boolean): SyntaxFault | undefined {
  const filled = query.replace(/\[[^[\]"]*\]/g, (range) => range.replace(VARIABLE, "5m"));
  const isPlain = !/\$|\[\[|\{\{/.test(filled.replace(STRING_OR_COMMENT, ""));
  const fault = syntax("PromQL", filled);
  if (fault && hasUnpairedBracket(query)) return { ...fault, reason: "a bracket or a quote has no partner" };
  return isPlain && isKnownToBePromQl ? fault : undefined;
}

export const invalidQuery: Rule = {
  id: "invalid-query",
  severity: "warning",
  summary: "A PromQL query in a rule or a dashboard does not parse",
  reason: "Prometheus loads none of the rules of a file that holds such a query, and a panel shows only an error.",
  fix: "Correct the query. `promtool check rules` tries a file of rules.",
  *check({ editedTexts, syntax }) {
    for (const edited of editedTexts()) {
      const { resource, path, text, old } = edited;
      const queries = queriesOf(edited, text);
      if (!queries.length) continue;
      const earlier = queriesOf(edited, old);
      // Dialects of PromQL have more functions. So the parser is trusted only if it could read all the earlier queries.
      const isPromQl = earlier.length
        ? earlier.every((query) => !faultIn(syntax, query, true))
        : resource.is("monitoring.coreos.com/PrometheusRule");
      for (const [index, query] of queries.entries()) {
        const isLogQl = query.replace(STRING_OR_COMMENT, "").includes("|");
        const fault = earlier.includes(query) ? undefined : faultIn(syntax, query, isPromQl && !isLogQl);
        if (!fault) continue;
        const field = formatPath(path, resource.object);
        const quote = resource.is("/Secret") || query.length > LONGEST_QUOTE ? "" : ` ${code(query.trim())}`;
        yield {
          resource,
          field,
          key: String(index),
          title: `A query in ${named(resource)} is not valid PromQL`,
          message: `The query${quote} in ${code(field)} does not parse: ${fault.reason}.`,
        };
      }
    }
  },
};
