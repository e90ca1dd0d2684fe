import { createRequire } from "node:module";
import { lineOfRepeatedKey, parseYamlDocuments, YamlError } from "../../model/kube/yaml.ts";
import type { Language, SyntaxCheck, SyntaxFault } from "../../model/syntax.ts";

/** Most plans need none of the parsers, so each is loaded at its first use. */
const load = createRequire(import.meta.url);

function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}

function checkJson(text: string): SyntaxFault | undefined {
  try {
    JSON.parse(text);
    return undefined;
  } catch {
    // Node's own message quotes the text, and often has no position.
    const { visit, printParseErrorCode }: typeof import("jsonc-parser") = load("jsonc-parser");
    const faults: SyntaxFault[] = [];
    const onError = (code: number, offset: number): void => {
      const isAfterComma = /^[}\]]/.test(text.charAt(offset)) && text.slice(0, offset).trimEnd().endsWith(",");
      const words = printParseErrorCode(code).replace(/(?<=.)[A-Z]/g, " $&");
      if (!faults.length)
        faults.push({ line: lineAt(text, offset), reason: isAfterComma ? "a trailing comma" : words.toLowerCase() });
    };
    visit(text, { onError }, { disallowComments: true });
    return faults[0];
  }
}

function checkYaml(text: string): SyntaxFault | undefined {
  try {
    parseYamlDocuments(text);
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    // An error with no line means that one of our limits was hit, and not that the text is wrong.
    return error.line ? { line: error.line, reason: error.message } : undefined;
  }
  const line = lineOfRepeatedKey(text);
  return line ? { line, reason: "a key appears twice" } : undefined;
}

function checkToml(text: string): SyntaxFault | undefined {
  const { parse, TomlError }: typeof import("smol-toml") = load("smol-toml");
  try {
    parse(text, { integersAsBigInt: "asNeeded" });
    return undefined;
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    return { line: error.line, reason: error.message.replace(/^Invalid TOML document: |\n.*/gs, "") };
  }
}

function checkXml(text: string): SyntaxFault | undefined {
  const { parseXml, XmlError }: typeof import("@rgrove/parse-xml") = load("@rgrove/parse-xml");
  try {
    parseXml(text.trimStart(), { ignoreUndefinedEntities: true });
    return undefined;
  } catch (error) {
    if (!(error instanceof XmlError)) throw error;
    const reason = error.message.replace(/ \(line .*/s, "");
    return { line: lineAt(text, text.search(/\S|$/)) + error.line - 1, reason };
  }
}

const NEEDS_RANGE = /^(i?rate|increase|i?delta|deriv|changes|resets|predict_linear|\w+_over_time)$/;

function checkPromQl(text: string): SyntaxFault | undefined {
  const { parser }: typeof import("@prometheus-io/lezer-promql") = load("@prometheus-io/lezer-promql");
  const cursor = parser.parse(text).cursor();
  while (!cursor.type.isError) {
    const call = cursor.name === "FunctionCall" ? cursor.node : undefined;
    const name = call && text.slice(call.from, call.firstChild?.to);
    // The grammar takes this, and Prometheus then refuses it for the argument's type.
    if (name && NEEDS_RANGE.test(name) && call.getChild("FunctionCallBody")?.getChild("VectorSelector"))
      return { line: lineAt(text, call.from), reason: `${name} needs a range, such as [5m]` };
    if (!cursor.next()) return undefined;
  }
  const isCutShort = !text.slice(cursor.from).trim();
  return {
    line: lineAt(text, cursor.from),
    reason: isCutShort ? "it ends too early" : `a syntax error at character ${cursor.from + 1}`,
  };
}

const CHECKS: Readonly<Record<Language, (text: string) => SyntaxFault | undefined>> = {
  JSON: checkJson,
  YAML: checkYaml,
  TOML: checkToml,
  XML: checkXml,
  PromQL: checkPromQl,
};

export const checkSyntax: SyntaxCheck = (language, text) => {
  try {
    return CHECKS[language](text.replace(/^\uFEFF/, ""));
  } catch (error) {
    // Our stack overflowed on deep nesting. The program that reads the text may well manage it.
    if (error instanceof RangeError) return undefined;
    throw error;
  }
};
