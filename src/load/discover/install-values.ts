import type { Snapshot } from "../../io/git/snapshot.ts";
import type { Render } from "../../model/inputs/render.ts";
import type { Json, JsonObject, Path } from "../../model/json.ts";
import { at } from "../../model/json.ts";
import { withField } from "../../model/path.ts";
import type { RootSetting } from "../../model/unchecked.ts";
import { groupBy, unique } from "../../util/group.ts";
import { Memo } from "../../util/memo.ts";
import { globMatcher, isWithin, joinPath, nameOf, parentOf, relativeTo } from "../../util/paths.ts";
import type { Repos } from "../open/repos.ts";
import type { Root } from "./roots.ts";
import { VALUES_FILE } from "./scan/buildables.ts";
import type { TemplatePath, ValueUses } from "./template-paths.ts";
import { valueUsesIn, wordsOf } from "./template-paths.ts";

const MOST_ROOTS = 100;

/** How a chart that lacks a value may be installed. */
export interface WantedValues {
  /** As entries of `roots`. */
  roots: RootSetting[];
  /** They were worked out from files that only such an installation reads. */
  hasOwnFiles: boolean;
}

/** A root chart with the values that discovery gives it. */
interface RootChart {
  files: Snapshot;
  folder: string;
  uses: ValueUses;
  valueFile?: string;
  valueAt(key: Path): Json | undefined;
}

function isUnset(value: Json | undefined): boolean {
  return (value ?? "") === "";
}

/** The values that make a template's path name a file or a folder that exists. */
function valuesFilling({ before, after, folders }: TemplatePath, { files, folder }: RootChart): string[] {
  const literal = (text: string): string => text.replace(/[.+?^$()|\\]/g, "\\$&").replaceAll("*", "[^/]*");
  const written = `${before.replace(/^\$[\w-]+\//, "/")}\0${after}`;
  const patterns = unique(["", folder, ...folders].map((base) => joinPath(base, written.replace(/^\//, ""))));
  const paths = [...files.files(), ...files.folders()];
  return patterns.flatMap((pattern) => {
    const matcher = new RegExp(`^${literal(pattern).replace("\0", "([\\w.-]+)")}$`);
    const isRightType = (path: string): boolean => /\.\w+$/.test(after) || files.isFolder(path);
    return paths.filter(isRightType).flatMap((path) => matcher.exec(path)?.[1] ?? []);
  });
}

/** The first value that is part of a path and names no existing file, with the choices for it that would. */
function valueThatChoosesFiles(chart: RootChart, render: Render): { key: Path; choices: string[] } | undefined {
  const printed = render.status === "rendered" ? render.documents : undefined;
  for (const uses of groupBy(chart.uses.paths, ({ key }) => key.join("."))) {
    const [{ key }] = uses;
    const value = chart.valueAt(key) ?? "";
    if (typeof value === "object" || (chart.valueFile && !isUnset(value))) continue;
    // Ignore a path that is not in the output: it stands in a branch of the template that is not taken.
    const isPrinted = ({ before, after }: TemplatePath): boolean =>
      printed?.some(({ text }) => wordsOf(text).some(globMatcher(`${before}${value}${after}`, "crossing"))) ??
      isUnset(value);
    const choices = unique(uses.filter(isPrinted).flatMap((use) => valuesFilling(use, chart))).sort();
    if (choices.length && !choices.includes(String(value))) return { key, choices };
  }
  return undefined;
}

/** The values files, anywhere but in another chart, that set all of these keys. */
async function filesSetting(keys: Path[], { files, folder }: RootChart): Promise<string[]> {
  const isFree = (path: string): boolean =>
    isWithin(path, folder)
      ? /\.ya?ml$/.test(path) && !/(^|\/)(templates|charts|ci|tests)\//.test(relativeTo(folder, path))
      : VALUES_FILE.test(path) && !files.isFile(joinPath(parentOf(path), "Chart.yaml"));
  const paths = keys.length ? files.files().filter(isFree) : [];
  const contents = await Promise.all(paths.map((path) => files.object(path).catch((): JsonObject => ({}))));
  return paths.filter((_, index) => keys.every((key) => !isUnset(at(contents[index], ...key))));
}

/** The file's own name where that tells it from the others, else its folder's. */
function instanceFor(path: string, all: string[]): string {
  const isDistinct =
    all.filter((other) => nameOf(other) === nameOf(path)).length === 1 && !/^values\.ya?ml$/.test(nameOf(path));
  return isDistinct ? nameOf(path).replace(/^values[-._]|([-._]values)?\.ya?ml$/g, "") : nameOf(parentOf(path));
}

/** Works out, from the files that exist, what `helm install` gives a root chart that is only found. */
export class InstallValues {
  readonly #repos: Repos;
  readonly #uses = new Memo<Promise<ValueUses>>();

  constructor(repos: Repos) {
    this.#repos = repos;
  }

  /** Undefined where nothing shows that a value is missing. */
  async wantedBy(root: Root, render: Render): Promise<WantedValues | undefined> {
    const chart = await this.#open(root);
    const { folder, uses, valueFile } = chart;
    const { url, targetBranch } = this.#repos.subject;
    const unset = (keys: Path[]): Path[] => keys.filter((key) => isUnset(chart.valueAt(key)));
    const lacksUrl =
      render.status !== "rendered" ||
      render.documents.some(({ text }) => /repoURL: *(""|''|null)? *([,}]|$)/m.test(text));
    const own: [Path, string][] = [
      ...unset(lacksUrl ? uses.urls : []).map((key): [Path, string] => [key, url]),
      ...unset(uses.revisions).map((key): [Path, string] => [key, targetBranch]),
    ];
    const entry = (given: [Path, string][], more: Partial<RootSetting>): RootSetting => {
      const values = given.reduce<JsonObject>((all, [key, value]) => withField(all, key, value), {});
      const variant = valueFile ? { valueFiles: valueFile, instance: root.instance } : {};
      return { path: folder || ".", ...variant, ...more, ...(given.length > 0 && { values }) };
    };
    const choice = valueThatChoosesFiles(chart, render);
    if (choice) {
      const roots = choice.choices.map((value) =>
        entry([[choice.key, value], ...own], { instance: root.instance ?? value }),
      );
      return { roots: roots.slice(0, root.instance ? 1 : MOST_ROOTS), hasOwnFiles: true };
    }
    const others = unset(uses.required).filter((key) => !own.some(([given]) => String(given) === String(key)));
    const setting = render.status === "failed" && !valueFile ? await filesSetting(others, chart) : [];
    if (setting.length) {
      const roots = setting.map((path) => entry(own, { valueFiles: `/${path}`, instance: instanceFor(path, setting) }));
      return { roots: roots.slice(0, MOST_ROOTS), hasOwnFiles: true };
    }
    return lacksUrl && unset(uses.urls).length ? { roots: [entry(own, {})], hasOwnFiles: false } : undefined;
  }

  /**
   * Reads the chart from the target branch if it is there, so that a change which breaks its defaults stays an error.
   */
  async #open({ file, content }: Root): Promise<RootChart> {
    const { trees } = this.#repos.subject;
    const { files } = trees.base.files.isFile(file) ? trees.base : trees.head;
    const folder = parentOf(file);
    const [valueFile] = (content.type === "build" && content.application.spec.source?.helm?.valueFiles) || [];
    const names = [...(valueFile ? [valueFile] : []), "values.yaml"];
    const layers = await Promise.all(names.map((name) => files.object(joinPath(folder, name))));
    const uses = await this.#uses.get(folder, async () =>
      valueUsesIn(await Promise.all(files.files(joinPath(folder, "templates")).map((path) => files.text(path)))),
    );
    const valueAt = (key: Path): Json | undefined =>
      layers.map((layer) => at(layer, ...key)).find((value) => value !== undefined);
    return { files, folder, uses, valueFile, valueAt };
  }
}
