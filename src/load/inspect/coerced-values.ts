import { goText } from "../../model/argocd/parameters.ts";
import type { ApplicationInput } from "../../model/inputs/inputs.ts";
import type { Problem } from "../../model/inputs/problem.ts";
import type { Render } from "../../model/inputs/render.ts";
import { tryParseYamlDocuments } from "../../model/kube/yaml.ts";
import { roleOf } from "../../model/secrets/keys.ts";
import type { ChangedFile } from "./changed-files.ts";

/** A key with a plain scalar that may be a number or a boolean. Lines are read, so values inside a block count too. */
const SETTING = /([\w.-]{1,100})["']?:[ \t]+(\d[\d._eExXa-fA-F]*|yes|no|on|off|y|n)(?=[ \t]*(?:[,}]|[ \t]#|\r?$))/gi;
const IDENTIFIES =
  /(tag|version|revision|release|image|commit|sha|ref|id|name|code|account|country|region|locale|lang(uage)?)$/i;
const IS_OCTAL = /mode|perm|mask/i;

interface Coercion {
  key: string;
  written: string;
  deployed: string;
  line: number;
}

/** Whether the key took a word such as `warn`, so that `off` is meant as a word too, and not as false. */
function heldOnlyWords(text: string, key: string): boolean {
  const setting = new RegExp(`(?<![\\w.-])${key.replaceAll(".", "\\.")}:[ \\t]+(\\S+)`, "g");
  const values = [...text.matchAll(setting)].map(([, value = ""]) => tryParseYamlDocuments(value)[0]);
  return values.length > 0 && values.every((value) => typeof value === "string" && !/^(true|false|)$/i.test(value));
}

/**
 * The scalars that YAML reads in another spelling, where that matters: `1.10` for a tag does, and `0.50` for a ratio
 * does not.
 */
function coercionsIn(text: string, earlier: string): Coercion[] {
  return text.split("\n").flatMap((content, index) =>
    [...content.replace(/^\s*#.*/, "").matchAll(SETTING)].flatMap(([, key = "", written = ""]) => {
      const deployed = goText(tryParseYamlDocuments(written)[0]);
      const changesMeaning =
        /e\+/.test(deployed) ||
        (/^0\d+$/.test(written) && !IS_OCTAL.test(key)) ||
        (/^[a-z]+$/i.test(written) && heldOnlyWords(earlier, key));
      const matters = deployed !== written && (changesMeaning || IDENTIFIES.test(key)) && roleOf([key]) !== "secret";
      return matters ? { key, written, deployed, line: index + 1 } : [];
    }),
  );
}

function occurrences(render: Render | undefined, word: string): number {
  const pattern = new RegExp(`(?<![\\w.])v?${word.replace(/[.+]/g, "\\$&")}(?![\\w.])`, "g");
  const documents = render?.status === "rendered" ? render.documents : [];
  return documents.reduce(
    (sum, { ref, text }) => sum + (ref.kind === "Secret" ? 0 : (text.match(pattern)?.length ?? 0)),
    0,
  );
}

/**
 * Whether the manifests gain the coerced spelling and not the written one. With `replaces`, as when `1.1` becomes
 * `1.10`, it is enough that the coerced one stays.
 */
function isDeployedAs({ base, head }: ApplicationInput, { written, deployed }: Coercion, replaces: boolean): boolean {
  const gain = (word: string): number => occurrences(head?.renders.head, word) - occurrences(base?.renders.base, word);
  const stays = replaces && gain(deployed) === 0 && occurrences(head?.renders.head, deployed) > 0;
  return (gain(deployed) > 0 || stays) && gain(written) <= 0;
}

/** The new values of the changed files that the manifests show in another spelling, and not in their own. */
export async function coercedValues(files: ChangedFile[]): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const { path, readers, textOn } of files) {
    const earlier = await textOn("base");
    const found = coercionsIn(await textOn("head"), earlier);
    const had = new Set([...earlier.matchAll(new RegExp(SETTING, "gim"))].map(([, key, value]) => `${key} ${value}`));
    for (const coercion of found.filter(({ key, written }) => !had.has(`${key} ${written}`))) {
      const { line, ...values } = coercion;
      const input = readers.find((one) => isDeployedAs(one, coercion, had.has(`${values.key} ${values.deployed}`)));
      const application = input && { name: input.name, instance: input.instance };
      if (application) problems.push({ kind: "coerced-value", ...values, application, location: { path, line } });
    }
  }
  return problems;
}
