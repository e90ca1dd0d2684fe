import { survey } from "../load/survey.ts";
import type { ApplicationInput } from "../model/inputs/inputs.ts";
import type { Document } from "../model/kube/document.ts";
import { parseYamlExactly } from "../model/kube/yaml.ts";
import { describeSource } from "../model/wording/discovery.ts";
import { describeCauses } from "../model/wording/unchecked.ts";
import { type RepositoryOptions, runtimeFor } from "./runtime.ts";
import { printable, withProgress } from "./shared/progress.ts";

interface RenderOptions extends RepositoryOptions {
  ref?: string;
  app?: string[];
  format: "yaml" | "json";
}

interface Result {
  name: string;
  instance: string;
  checked: "fully" | "partly" | "no";
  reason?: string;
  documents: Document[];
  failed?: boolean;
}

export function resultOf({ name, instance, head }: ApplicationInput): Result {
  const render = head?.renders.head;
  if (render?.status === "rendered") {
    return {
      name,
      instance,
      checked: render.partial ? "partly" : "fully",
      reason: render.partial && describeCauses(...render.partial),
      documents: render.documents,
    };
  }
  if (render?.status !== "failed")
    return { name, instance, checked: "no", reason: render && describeCauses(render.cause), documents: [] };
  const place = render.location ? `${[render.location.path, render.location.line].filter(Boolean).join(":")}: ` : "";
  return { name, instance, checked: "no", reason: place + render.message, documents: [], failed: true };
}

function asJson({ name, instance, checked, reason, documents }: Result): string {
  // JSON.stringify cannot write a bigint, so each goes in as a marked string and has its quotes taken off.
  const mark = crypto.randomUUID();
  const manifests = documents.map(({ text }) => parseYamlExactly(text));
  const json = JSON.stringify({ name, instance, checked, reason, manifests }, (_, value) =>
    typeof value === "bigint" ? mark + value : value,
  );
  return json.replace(new RegExp(`"${mark}(-?\\d+)"`, "g"), "$1");
}

function asYaml({ name, instance, documents }: Result): string {
  const heading = `---\n# Application: ${`${instance}/${name}`.replace(/\s/g, " ")}\n`;
  return documents.map(({ text }) => `${heading}${text}${text.endsWith("\n") ? "" : "\n"}`).join("");
}

export async function renderCommand(options: RenderOptions): Promise<void> {
  const { repo, ref, app, format, config } = options;
  const runtime = runtimeFor(options);
  const found = await withProgress((hooks) => survey({ repo, head: ref, configFile: config, runtime, ...hooks }, app));
  const results = found.applications.map(resultOf);
  if (format === "json") process.stdout.write('{"applications":[');
  for (const [index, result] of results.entries()) {
    process.stdout.write(format === "json" ? `${index ? "," : ""}\n${asJson(result)}` : asYaml(result));
    if (result.reason) console.error(printable(`${result.instance}/${result.name}: ${result.reason}`));
  }
  if (format === "json") process.stdout.write("\n]}\n");
  const skipped = app ? [] : found.skipped;
  for (const { source, cause } of skipped)
    console.error(printable(`${describeSource(source)}: ${describeCauses(cause)}`));
  const isIncomplete = skipped.length > 0 || results.some(({ checked }) => checked !== "fully");
  process.exitCode = results.some(({ failed }) => failed) ? 1 : isIncomplete ? 2 : 0;
}
