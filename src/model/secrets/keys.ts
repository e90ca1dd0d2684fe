// Tells from the keys above a value whether it is a secret, a name, or neither.

const SECRET_WORD =
  /^(pass(w(or)?d|phrase)?s?|pwd?|secrets?|tokens?|credentials?|creds|dsn|salt|htpasswd|(api|access|private|secret|signing|encryption|license|master|auth)keys?|connectionstring|webhook(url)?)$|password|passwd/;

/** The last word of a key whose value only points at something, or describes it. */
const NAME_WORD =
  /^(names?|namespaces?|refs?|key|keys|path|file|files|dir|url|uri|host|hostname|server|endpoint|port|user|username|email|id|database|db|project|type|kind|class|mode|policy|provider|store|property|version|tag|revision|image|repository|registry|domain|region|enabled|create|length|ttl|expiry|labels|annotations|selector)$/;

/** Keys that look secret and hold the name of a Secret. */
const SECRET_NAME = /^(existing|imagepull|pull|tls).*secrets?$|^use|^automount/;

function wordsOf(key: string): string[] {
  return key
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z\d]+/)
    .filter(Boolean);
}

function roleOfKey(key: string): "secret" | "name" | undefined {
  const words = wordsOf(key);
  const last = words.at(-1) ?? "";
  if (SECRET_NAME.test(words.join("")) && !/^user/.test(words[0] ?? "")) return "name";
  if (words[0] === "existing" || words.at(-2) === "existing") return "name";
  // `apiKey` is a secret, and `passwordKey` the name of a key in one.
  if (words.length > 1 && NAME_WORD.test(last) && SECRET_WORD.test(words.slice(-2).join(""))) {
    return /passw/.test(words.at(-2) ?? "") ? "name" : "secret";
  }
  if (NAME_WORD.test(last)) return "name";
  return words.some((word) => SECRET_WORD.test(word)) ? "secret" : undefined;
}

/** The nearest key that says either decides: `secrets.DB` is a secret, and `secrets.db.name` is a name. */
export function roleOf(keys: readonly string[]): "secret" | "name" | undefined {
  return keys.map(roleOfKey).findLast((role) => role !== undefined);
}

const METADATA_FIELDS = ["name", "generateName", "namespace", "finalizers", "ownerReferences"];

/** In a Secret, all is a value but the fields that describe it. So a misspelt or misindented `stringData` is one too. */
export function isValueOfSecret([top = "", field = "", ...rest]: readonly string[]): boolean {
  if (top !== "metadata") return !["apiVersion", "kind", "type", "immutable"].includes(top);
  if (field !== "labels" && field !== "annotations") return !METADATA_FIELDS.includes(field);
  // A real label's key has a domain, as in `argocd.argoproj.io/secret-type`. A misindented value's key has none.
  return rest.length > 1 || (!rest.join().includes("/") && roleOf(rest) === "secret");
}
