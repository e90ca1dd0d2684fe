import { Refused } from "../../../io/errors.ts";
import type { Document } from "../../../model/kube/document.ts";
import { YamlError } from "../../../model/kube/yaml.ts";
import type { Location } from "../../../model/location.ts";
import { joinPath } from "../../../util/paths.ts";
import type { Chart } from "../core/chart.ts";
import { type DocumentPool, lineAt } from "../core/documents.ts";

const SOURCE = "# Source: ";

/** Helm's name for a template, such as `web/charts/db/templates/a.yaml` → its file, if it is in the same repository. */
function fileOf(template: string, chart: Chart): string | undefined {
  const [, folder, alias, ...rest] = template.split("/");
  if (folder !== "charts") {
    const path = chart.files.resolve(joinPath(chart.path, template.slice(template.indexOf("/") + 1)))?.path;
    return path !== undefined && chart.files.isFile(path) ? path : undefined;
  }
  const name = chart.dependencies.find((dependency) => dependency.alias === alias)?.name ?? alias;
  const subchart = [...chart.vendored, ...chart.local].find(
    (found) => found.name === name && found.files === chart.files,
  );
  return subchart && fileOf([alias, ...rest].join("/"), subchart);
}

export async function documentsOfOutput(stdout: Buffer, chart: Chart, pool: DocumentPool): Promise<Document[]> {
  const documents: Document[] = [];
  let path: string | undefined;
  for (let { bytes } of pool.split(stdout)) {
    // A file in `crds` has the comment only above its first document.
    if (bytes.toString("latin1", 0, SOURCE.length) === SOURCE) {
      const end = bytes.indexOf("\n") + 1 || bytes.length;
      path = fileOf(bytes.toString("utf8", SOURCE.length, end).trim(), chart);
      bytes = bytes.subarray(end);
    }
    const template = path === undefined ? undefined : await chart.files.read(path);
    try {
      for (const document of pool.read(bytes)) {
        const offset = template?.indexOf(`kind: ${document.ref.kind}`) ?? -1;
        const line = template && offset >= 0 ? lineAt(template, offset) : undefined;
        documents.push({ ...document, origin: path === undefined ? undefined : { path, line } });
      }
    } catch (error) {
      if (!(error instanceof YamlError)) throw error;
      throw new Refused(`failed to unmarshal manifest: ${error.message}`, path === undefined ? undefined : { path });
    }
  }
  return documents;
}

/** `valueFiles` are the paths in the repository that the message may name. */
export function locateFailure(message: string, chart: Chart, valueFiles: readonly string[]): Location | undefined {
  const templates = [...message.matchAll(/([^\s("]+\/templates\/.+?\.\w+)(?::(\d+))?(?=[:)\s]|$)/g)];
  // With nested includes, the last one named is where it went wrong.
  for (const [, template = "", line] of templates
    .filter((match) => match[2])
    .reverse()
    .concat(templates)) {
    const path = fileOf(template, chart);
    if (path) return { path, line: Number(line) || undefined };
  }
  const own = /(?:cannot load|validation:) (values\.yaml|Chart\.yaml|Chart\.lock|chart\.metadata)/.exec(message)?.[1];
  const path = own
    ? joinPath(chart.path, own.replace("chart.metadata", "Chart.yaml"))
    : valueFiles.find((file) => message.includes(`${file}:`) && chart.files.isFile(file));
  return path ? { path, line: Number(/yaml: line (\d+)/.exec(message)?.[1]) || undefined } : undefined;
}
