import { isObject, type Json } from "../../../model/json.ts";
import { decodeText, tryParseYamlDocuments } from "../../../model/kube/yaml.ts";

const SENSITIVE = /passw|passphrase|secret(?!name|ref|keyref|generator)|token|credential|private|api_?key|access_?key/i;
const HOLDS_SECRET = /kind"?\s*:\s*["']?Secret\b|secretGenerator/;
const SECRET_BLOCK = /^( *)(?:- )?(?:data|stringData|literals):.*\n((?:(?:\1[ -].*|\s*)(?:\n|$))*)/gm;
const ASSIGNMENT = /^[\s-]*(?:["']?([\w.-]+)["']?\s*(?::\s|=))?\s*(.*?),?\s*$/;
const SHORTEST = 4;

function* leaves(value: Json | undefined, isSecret: (key: string) => boolean, within = false): Generator<string> {
  if (Array.isArray(value)) for (const item of value) yield* leaves(item, isSecret, within);
  else if (isObject(value)) {
    for (const [key, item] of Object.entries(value)) yield* leaves(item, isSecret, within || isSecret(key));
  } else if (within && (typeof value === "string" || typeof value === "number")) yield* String(value).split("\n");
}

/** Read by line too, since the file that a message is about often does not parse. */
function* secretsIn(path: string, text: string, feedsSecret: ReadonlySet<string>): Generator<string> {
  const holdsSecret = HOLDS_SECRET.test(text);
  const isSecret = (key: string): boolean =>
    SENSITIVE.test(key) || feedsSecret.has(key) || (holdsSecret && /^(data|stringData|literals)$/.test(key));
  if (/\.(ya?ml|json)$/.test(path)) yield* leaves(tryParseYamlDocuments(text), isSecret);
  const blocks = holdsSecret ? [...text.matchAll(SECRET_BLOCK)].map((block) => block[2]).join("\n") : "";
  for (const [lines, all] of [
    [text, /\.env$|secret[^/.]*(\.txt)?$/i.test(path)],
    [blocks, true],
  ] as const) {
    for (const line of lines.split("\n")) {
      const [, key, value = ""] = (line.length < 10_000 && ASSIGNMENT.exec(line)) || [];
      if ((all || (key && isSecret(key))) && !value.includes("{{")) yield value.replace(/^["']|["']$/g, "");
    }
  }
}

/** Tools quote their input when they fail. Takes out of a message whatever these files would put in a Secret. */
export function redact(message: string, files: readonly { path: string; content: Buffer }[]): string {
  const texts = files.map(({ path, content }) => ({ path, text: decodeText(content) }));
  const templates = texts.filter(({ text }) => HOLDS_SECRET.test(text));
  const blocks = templates.flatMap(({ text }) => [...text.matchAll(SECRET_BLOCK)].map((block) => block[0])).join("\n");
  const feedsSecret = new Set([...blocks.matchAll(/\.Values(?:\.\w+)*\.(\w+)/g)].map(([, key = ""]) => key));
  const values = new Set(texts.flatMap(({ path, text }) => [...secretsIn(path, text, feedsSecret)]));
  const spellings = [...values]
    .filter((value) => value.length >= SHORTEST && !/^(true|false|null)$/.test(value))
    .flatMap((value) => [value, Buffer.from(value).toString("base64"), JSON.stringify(value).slice(1, -1)]);
  return spellings
    .sort((a, b) => b.length - a.length)
    .reduce((text, value) => text.replaceAll(value, "(hidden)"), message)
    .replace(/(\b(?:data|stringData)\\?"?: ?)(?:map\[string\]interface \{\})?(\{[^}]*\}|map\[[^\]]*\])/g, "$1(hidden)")
    .replace(/`[^`]*\.\.\.`/g, "(hidden)");
}
