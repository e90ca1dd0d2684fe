import mergePatch from "json-merge-patch";
import { Refused } from "../../../io/errors.ts";
import type { Toolchain } from "../../../io/tools/toolchain.ts";
import { selectorSchema, selects } from "../../../model/argocd/application-set.ts";
import { flatten } from "../../../model/argocd/parameters.ts";
import { at, isObject, type JsonObject, listAt, objectAt, stringAt } from "../../../model/json.ts";
import { parseYaml, YamlError } from "../../../model/kube/yaml.ts";
import { keyOf } from "../../../util/hash.ts";
import { Memo } from "../../../util/memo.ts";
import type { Repos } from "../../open/repos.ts";
import { parseObject } from "../../render/core/parse.ts";
import { clusters } from "./generators/clusters.ts";
import type { GeneratorContext, ParamsGenerator } from "./generators/generator.ts";
import { git } from "./generators/git.ts";
import { checkCount } from "./generators/limit.ts";
import { list } from "./generators/list.ts";
import { matrix } from "./generators/matrix.ts";
import { merge } from "./generators/merge.ts";
import { outside } from "./generators/outside.ts";
import { fill } from "./template/fill.ts";
import { GoTemplates } from "./template/go.ts";

const GENERATORS: Record<string, ParamsGenerator> = {
  list,
  clusters,
  git,
  matrix,
  merge,
  scmProvider: outside("scmProvider"),
  pullRequest: outside("pullRequest"),
  plugin: outside("plugin"),
  clusterDecisionResource: outside("clusterDecisionResource"),
};
const FINALIZER = "resources-finalizer.argocd.argoproj.io";

type Context = Omit<GeneratorContext, "nested">;

function typesOf(generator: JsonObject | undefined): string[] {
  return Object.keys(GENERATORS).filter((type) => isObject(generator?.[type]));
}

async function paramsOf(
  type: string,
  generators: JsonObject[],
  context: Context,
  isNested = false,
): Promise<JsonObject[][]> {
  const nested = async (inner: JsonObject[]): Promise<JsonObject[][]> => {
    if (!inner.length) return [];
    const [only, ...others] = typesOf(inner[0]);
    if (!only || others.length)
      throw new Refused("each entry of a matrix or merge generator must hold exactly one generator");
    // Before 3.0, a selector two levels down counted only with `applyNestedSelectors`.
    const selected =
      isNested && !context.appliesNestedSelectors ? inner.map(({ selector: _, ...generator }) => generator) : inner;
    return paramsOf(only, selected, context, true);
  };
  const groups =
    (await GENERATORS[type]?.(
      generators.map((generator) => objectAt(generator, type)),
      { ...context, nested },
    )) ?? [];
  return groups.map((group, index) => {
    const written = generators[index]?.selector;
    const selector = written && parseObject(selectorSchema, written, "the generator's selector");
    return selector ? group.filter((params) => selects(selector, flatten(params))) : group;
  });
}

/** A generator's own template wins wherever it is not empty. */
function mergeTemplates(own: JsonObject, shared: JsonObject): JsonObject {
  const isSet = (value: unknown): boolean => (Array.isArray(value) ? value.length > 0 : Boolean(value));
  const merged = Object.entries(own).map(([key, value]) => {
    const other = shared[key];
    return [
      key,
      isObject(value) && isObject(other) ? mergeTemplates(value, other) : isSet(value) ? value : (other ?? value),
    ];
  });
  return { ...shared, ...Object.fromEntries(merged) };
}

function toApplication(filled: JsonObject, { set: { metadata, spec } }: Context): JsonObject {
  const own = listAt(filled, "template", "metadata", "finalizers");
  const finalizers = own.length || spec.syncPolicy.preserveResourcesOnDeletion ? own : [FINALIZER];
  let application: JsonObject = {
    metadata: { ...objectAt(filled, "template", "metadata"), finalizers },
    spec: objectAt(filled, "template", "spec"),
  };
  const patch = parseYaml(stringAt(filled, "patch") ?? "");
  if (patch !== null) {
    if (!isObject(patch)) throw new Refused("invalid templatePatch: it is not a map");
    const project = at(application, "spec", "project");
    application = mergePatch.apply(application, patch) as JsonObject;
    application.spec = { ...objectAt(application, "spec"), project };
    // Finalizers are the one list of an Application that a strategic merge patch adds to.
    const added = at(patch, "metadata", "finalizers");
    if (Array.isArray(added)) objectAt(application, "metadata").finalizers = [...new Set([...added, ...finalizers])];
  }
  return { ...application, metadata: { ...objectAt(application, "metadata"), namespace: metadata.namespace } };
}

/** What the caller knows of a set and of the Argo CD that holds it. */
export type SetRequest = Pick<
  GeneratorContext,
  "set" | "side" | "clusters" | "newGlobbing" | "allowsStandIn" | "appliesNestedSelectors" | "onStandIn"
>;

/** Does what the ApplicationSet controller does. */
export class ApplicationSets {
  readonly #shared: Omit<Context, keyof SetRequest>;
  /** By the set and its parameters, so that both sides share what is unchanged. */
  readonly #generated = new Memo<Promise<JsonObject[]>>();

  constructor(repos: Repos, toolchain: Toolchain) {
    const maxApplications = toolchain.runtime.limits.applications;
    this.#shared = { repos, templates: new GoTemplates(toolchain), maxApplications };
  }

  /** One error stops all of a set's Applications, as it does in the controller. Throws `LoadError`. */
  async generate(request: SetRequest): Promise<JsonObject[]> {
    if (request.set.spec.generators.some((generator) => !typesOf(generator).length))
      throw new Refused("it contains unrecognized generators");
    try {
      return await this.#generate({ ...request, ...this.#shared });
    } catch (error) {
      throw error instanceof YamlError
        ? new Refused(`its templatePatch or elementsYaml is not YAML: ${error.message}`)
        : error;
    }
  }

  async #generate(context: Context): Promise<JsonObject[]> {
    const { set, templates, maxApplications } = context;
    const entries = set.spec.generators.flatMap((generator) => typesOf(generator).map((type) => ({ generator, type })));
    const groups = await Promise.all(
      entries.map(async ({ generator, type }) => {
        const [rows = []] = await paramsOf(type, [generator], context);
        const template = mergeTemplates(objectAt(generator, type, "template"), set.spec.template);
        const value = { template, patch: set.spec.templatePatch };
        return rows.map((params) => ({ value, params }));
      }),
    );
    const rows = groups.flat();
    checkCount(rows.length, maxApplications);
    const key = keyOf(
      set,
      rows.map(({ params }) => params),
      groups.map(({ length }) => length),
    );
    return this.#generated.get(key, async () =>
      (await fill(rows, set, templates)).map((filled) => toApplication(filled, context)),
    );
  }
}
