import { compareVersions } from "../../../model/argocd/version.ts";
import { stringAt } from "../../../model/json.ts";
import { tryParseYamlDocuments } from "../../../model/kube/yaml.ts";
import type { ChartUpgrade } from "../../../model/upgrade.ts";
import { joinPath, nameOf } from "../../../util/paths.ts";
import type { Chart } from "../../render/core/chart.ts";

type Note = ChartUpgrade["notes"][number];

const NOTES_FILE = /^(upgrad(e|ing)|changelog|readme)\.md$/i;
const LONGEST_NOTE = 300;

/** Without code blocks, images, emphasis and the targets of links. The items of a list stay apart. */
function proseOf(markdown: string): string {
  return markdown
    .replace(/^ *```.*?^ *```/gms, "")
    .replace(/!\[[^[\]]*\]\([^()]*\)/g, "")
    .replace(/(?<!\w)\[([^[\]]+)\](\([^()]*\))?/g, "$1")
    .replaceAll("**", "")
    .replace(/^ *[-*] +/gm, "· ");
}

function excerpt(text: string): string {
  const line = text.replace(/\s+/g, " ").trim();
  return line.length > LONGEST_NOTE ? `${line.slice(0, LONGEST_NOTE).replace(/ \S*$/, "")} …` : line;
}

/** A heading such as "From 86.x to 87.x" or "To 5.0.0" is about the highest version that it names. */
function isAbout(heading: string, from: string, to: string): boolean {
  const version = heading
    .match(/\b\d+\.(\d+|x)(\.\d+)?/g)
    ?.sort(compareVersions)
    .at(-1);
  return version !== undefined && compareVersions(from, version) < 0 && compareVersions(version, to) <= 0;
}

function sectionsBetween(file: string, markdown: string, from: string, to: string): Note[] {
  return proseOf(markdown)
    .split(/^#{1,6} /m)
    .slice(1)
    .flatMap((section) => {
      const [title = "", ...body] = section.split("\n");
      return isAbout(title, from, to) ? { file, title: excerpt(title), text: excerpt(body.join(" ")) } : [];
    });
}

/** Artifact Hub's annotation lists the changes of this one version, as texts or as objects. */
async function annotatedChanges({ files, path }: Chart): Promise<Note[]> {
  const metadata = await files.object(joinPath(path, "Chart.yaml"));
  const [changes] = tryParseYamlDocuments(stringAt(metadata, "annotations", "artifacthub.io/changes") ?? "");
  return (Array.isArray(changes) ? changes : []).flatMap((change) => {
    const text = stringAt(change) ?? stringAt(change, "description");
    return text ? { file: "Chart.yaml", text: excerpt(text) } : [];
  });
}

/** What a chart says of its versions after `from`. */
export async function notesSince(from: string, chart: Chart): Promise<Note[]> {
  const { files, path, version } = chart;
  const documents = files.children(path).filter((file) => NOTES_FILE.test(nameOf(file)));
  const sections = await Promise.all(
    documents.map(async (file) => sectionsBetween(nameOf(file), await files.text(file), from, version)),
  );
  return [...sections.flat(), ...(await annotatedChanges(chart))];
}
