import { NotChecked, Refused } from "../../../../io/errors.ts";

// Helm's engine is Go's, with Sprig. It lacks two of Argo CD's functions and treats a missing key in its own way,
// so each action is rewritten to make up for that. Go's engine still does all the evaluating.

/** The named templates that rewritten actions call. */
export const HELPERS = `
{{- define "argo.normalize" }}{{ trimAll "-." (trunc 253 (regexReplaceAll "[^-a-z0-9.]" (lower (first .)) "-")) }}{{ end }}
{{- define "argo.slugify" }}
  {{- $most := 50 }}{{ if gt (len .) 1 }}{{ $most = index . 0 }}{{ end }}
  {{- $smart := true }}{{ if gt (len .) 2 }}{{ $smart = index . 1 }}{{ end }}
  {{- $slug := include "argo.normalize" (list (last .)) }}
  {{- if not $smart }}{{ $slug = trunc $most $slug }}{{ end }}
  {{- $slug = trimAll "-" (regexReplaceAll "[^a-z0-9]+" $slug "-") }}
  {{- if and $smart (gt $most 0) (gt (len $slug) $most) }}
    {{- $words := splitList "-" (trunc (int (add1 $most)) $slug) }}
    {{- $slug = ternary (join "-" (initial $words)) (trunc $most $slug) (gt (len $words) 1) }}
  {{- end }}
  {{- $slug }}
{{- end }}
{{- define "argo.need" }}
  {{- $value := first . }}
  {{- range rest . }}
    {{- if typeIs "map[string]interface {}" $value }}
      {{- if not (hasKey $value .) }}{{ fail (printf "map has no entry for key %q" .) }}{{ end }}
      {{- $value = index $value . }}
    {{- end }}
  {{- end }}
{{- end }}
`;

const LITERAL = String.raw`"(?:[^"\\]|\\.)*"|\x60[^\x60]*\x60|'(?:[^'\\]|\\.)*'`;
const ACTION = new RegExp(String.raw`(\{\{(?:-\s)?)(\/\*.*?\*\/|(?:${LITERAL}|[^"'\x60])*?)((?:\s-)?\}\})`, "gs");
const TOKEN = new RegExp(String.raw`${LITERAL}|\)[.\p{L}\d_]*|:=|[(|,=]|[^\s"'\x60()|,=:]+|\S`, "gu");
const KEYWORDS = /^(if|else|range|with|end|break|continue|template|define|block)$/;
const ARGO_ONLY = /^(normalize|slugify)$/;
const HELM_ONLY = /^(include|tpl|required|lookup|getHostByName|toToml|fromToml|toYamlPretty|fromJsonArray|mustToYaml)$/;
/** These are maps of strings in Argo CD, so indexing one by a missing key gives "". */
const STRING_MAP = /\.metadata\.(labels|annotations)$/;

interface Operand {
  base: string;
  fields: string[];
}

class Rewriter {
  readonly #tokens: string[];
  readonly #strict: boolean;

  constructor(action: string, strict: boolean) {
    this.#tokens = [...(action.match(TOKEN) ?? [])];
    this.#strict = strict;
  }

  action(): string {
    const lead: string[] = [];
    while (KEYWORDS.test(this.#tokens[0] ?? "")) lead.push(...this.#tokens.splice(0, 1));
    if (/^(template|define|block)$/.test(lead[0] ?? "")) lead.push(...this.#tokens.splice(0, 1));
    const rewritten = [...lead, this.#pipeline()].join(" ");
    if (this.#tokens.length) throw new Refused("failed to parse template: unexpected right paren");
    return rewritten;
  }

  #pipeline(): string {
    const assigns = [1, 3].find((index) => this.#tokens[0]?.startsWith("$") && /^:?=$/.test(this.#tokens[index] ?? ""));
    const declaration = this.#tokens.splice(0, assigns ? assigns + 1 : 0);
    let piped = this.#command();
    while (this.#tokens[0] === "|") {
      this.#tokens.shift();
      piped = this.#command(piped);
    }
    return [...declaration, piped].join(" ");
  }

  #command(piped?: string): string {
    const operands: Operand[] = [];
    while (this.#tokens[0] && !/^[|)]/.test(this.#tokens[0])) operands.push(this.#operand());
    const [head, ...rest] = operands;
    if (!head) return piped === undefined ? "" : `${piped} |`;
    const args = rest.map((operand) => this.#value(operand));
    if (ARGO_ONLY.test(head.base))
      return `include "argo.${head.base}" (list ${args.join(" ")} ${piped ? `(${piped})` : ""})`;
    // With arguments, a field is a method call.
    const callee = args.length || piped ? spell(head) : this.#value(head);
    const call = [...(piped ? [piped, "|"] : []), callee, ...args].join(" ");
    return head.base === "index" && rest[0] && STRING_MAP.test(spell(rest[0])) ? `${call} | default ""` : call;
  }

  #operand(): Operand {
    const token = this.#tokens.shift() ?? "";
    if (token === "(") {
      const inner = this.#pipeline();
      const close = this.#tokens.shift();
      if (!close) throw new Refused("failed to parse template: unclosed left paren");
      return { base: `(${inner})`, fields: close.split(".").slice(1) };
    }
    if (HELM_ONLY.test(token)) throw new Refused(`failed to parse template: function "${token}" not defined`);
    if (!/^(\$[\p{L}\d_]*)?(\.[\p{L}_][\p{L}\d_]*)+$/u.test(token)) return { base: token, fields: [] };
    const [base = "", ...fields] = token.split(".");
    return { base, fields };
  }

  #value(operand: Operand): string {
    const { base, fields } = operand;
    if (!fields.length) return base;
    if (this.#strict)
      return `(or (include "argo.need" (list ${base || "."} "${fields.join('" "')}")) ${spell(operand)})`;
    // `(a.b).c` gives no value where `b` is missing, while `a.b.c` would be an error.
    return fields.reduce((inner, field) => (inner ? `(${inner}).${field}` : `.${field}`), base);
  }
}

function spell({ base, fields }: Operand): string {
  return [base, ...fields].join(".");
}

/** A template of Argo CD's → one that gives the same text in Helm, next to `HELPERS`. */
export function rewriteForHelm(template: string, options: readonly string[]): string {
  const unknown = options.find((option) => !/^missingkey=(error|zero|default|invalid)$/.test(option));
  if (unknown) throw new NotChecked({ kind: "template-option", option: unknown });
  const strict = options.at(-1) === "missingkey=error";
  return template.replace(ACTION, (whole, open, action, close) =>
    action.startsWith("/*")
      ? whole
      : `${open} ${new Rewriter(action, strict).action()} ${close.trimStart().replace("-", " -")}`,
  );
}
