import { applicationId, clusterId } from "../../model/ids.ts";
import type { Side } from "../../model/inputs/inputs.ts";
import type { Render } from "../../model/inputs/render.ts";
import { at, listAt, stringAt } from "../../model/json.ts";
import { manifestOf } from "../../model/kube/document.ts";
import { unique } from "../../util/group.ts";
import { Memo } from "../../util/memo.ts";
import type { Renderer } from "../render/renderer.ts";
import type { Candidate } from "./candidate.ts";
import { renderPair } from "./render-pairs.ts";
import { Vocabularies } from "./vocabularies.ts";

/** What the Applications of one cluster show of an API group. Each entry is `group/version/Kind`. */
interface Evidence {
  /** A CRD serves it, or an object of it is deployed. */
  served: string[];
  /** A CRD defines the kind, in these versions alone. */
  defined: string[];
}

export const groupOf = (api: string): string => api.split("/")[0] ?? "";

const covers = (entry: string, api: string): boolean => `${entry}/`.startsWith(`${api}/`);

function evidenceIn(render: Render | undefined, group: string): Evidence {
  const documents = render?.status === "rendered" ? render.documents : [];
  const used = documents
    .filter(({ ref }) => ref.group === group)
    .map(({ apiVersion, ref }) => `${apiVersion}/${ref.kind}`);
  const defined = documents
    .filter(({ ref }) => ref.kind === "CustomResourceDefinition" && ref.name.endsWith(`.${group}`))
    .map(manifestOf)
    .filter((crd) => stringAt(crd, "spec", "group") === group)
    .flatMap((crd) =>
      listAt(crd, "spec", "versions")
        .filter((version) => at(version, "served") !== false)
        .map((version) => `${group}/${stringAt(version, "name")}/${stringAt(crd, "spec", "names", "kind")}`),
    );
  return { served: [...used, ...defined], defined };
}

/** Whether a CRD defines its kind, or its group if it names no kind. Call it once no served version has matched. */
function isRuledOut(api: string, defined: string[]): boolean {
  const kind = api.split("/")[2];
  return defined.some((entry) => kind === undefined || entry.endsWith(`/${kind}`));
}

/** Tells which APIs a cluster serves, from what the repository's other Applications deploy there. */
export class InstalledApis {
  readonly #candidates: Candidate[];
  readonly #renderer: Renderer;
  readonly #vocabularies: Vocabularies;
  readonly #evidence = new Memo<Promise<Evidence>>();

  constructor(candidates: Candidate[], renderer: Renderer) {
    this.#candidates = candidates;
    this.#renderer = renderer;
    this.#vocabularies = new Vocabularies(renderer);
  }

  /** Sorts the APIs that one Application's chart asks about. Those in neither list are not served. */
  async sort(asker: Candidate, side: Side, apis: string[]): Promise<{ served: string[]; open: string[] }> {
    const sorted = { served: [] as string[], open: [] as string[] };
    for (const api of apis) {
      const answer = await this.#isServed(asker, side, api);
      if (answer !== false) sorted[answer ? "served" : "open"].push(api);
    }
    return sorted;
  }

  async #isServed(asker: Candidate, side: Side, api: string): Promise<boolean | undefined> {
    const clusterOf = ({ input }: Candidate, on: Side): string | undefined =>
      input[on] && clusterId(input.instance, input[on].cluster.name);
    const defined: string[] = [];
    // Argo CD does not prune a CRD, so what the target branch installs stays.
    for (const on of unique<Side>(["base", side])) {
      for (const other of this.#candidates) {
        const version = other.input[on];
        const isSure = version && !version.assumed && !version.unconfirmed;
        if (!isSure || other.found === asker.found || clusterOf(other, on) !== clusterOf(asker, side)) continue;
        const evidence = await this.#evidenceOf(other, on, groupOf(api));
        if (evidence.served.some((entry) => covers(entry, api))) return true;
        defined.push(...evidence.defined);
      }
    }
    return isRuledOut(api, defined) ? false : undefined;
  }

  #evidenceOf(candidate: Candidate, side: Side, group: string): Promise<Evidence> {
    return this.#evidence.get(`${applicationId(candidate.input)} ${side} ${group}`, async () => {
      const mayShowIt =
        candidate.input.selection === "affected" ||
        (await this.#vocabularies.of(candidate)).some(({ groups }) => groups().has(group));
      return evidenceIn(mayShowIt ? await renderPair(candidate, side, side, this.#renderer) : undefined, group);
    });
  }
}
