import { Refused } from "../../io/errors.ts";
import type { Rendered, RenderFailure } from "../../model/inputs/render.ts";
import type { Document } from "../../model/kube/document.ts";
import { YamlError } from "../../model/kube/yaml.ts";
import { keyOf } from "../../util/hash.ts";
import { Memo } from "../../util/memo.ts";
import type { RenderContext } from "./core/context.ts";
import { redact } from "./core/redact.ts";
import type { Recipe } from "./core/source-renderer.ts";
import { compareRenders, shiftClock } from "./core/unstable.ts";
import { type FileEdit, REPO } from "./core/workspace.ts";

type Output = Pick<Rendered, "documents" | "unstable">;

/** What running a recipe gave. A failure is kept too: it would only fail again. */
export type RecipeResult = Output | RenderFailure;

type StoredDocument = Omit<Document, "text"> & { text?: string };
type Stored = (Omit<Output, "documents"> & { documents: StoredDocument[] }) | RenderFailure;

/** A larger document gets an entry of its own, which all renders that hold it share. */
const INLINE_LENGTH = 32 * 1024;
const MESSAGE_LENGTH = 2000;

/** Runs each recipe once, and keeps what it gave for later plans. */
export class RecipeRunner {
  readonly #context: RenderContext;
  readonly #results = new Memo<Promise<RecipeResult>>();
  /** The large documents that this load has written to the cache. */
  readonly #storedTexts = new Set<string>();

  constructor(context: RenderContext) {
    this.#context = context;
  }

  run(recipe: Recipe): Promise<RecipeResult> {
    const key = keyOf("render", recipe.key, recipe.workspace.key());
    return this.#results.get(key, async () => {
      const cached = recipe.floats ? undefined : this.#recall(key);
      if (cached) return cached;
      const result = await this.#context.processes(() => this.#produce(recipe));
      // Do not cache a failure for lack of something, such as a program, that may be there next time.
      const mayPassLater = "status" in result && recipe.ourFault?.(result.message) && !recipe.missing?.length;
      if (!recipe.floats && !mayPassLater) this.#store(key, result);
      return result;
    });
  }

  async #produce(recipe: Recipe): Promise<RecipeResult> {
    const first = await this.#runOnce(recipe);
    if (!Array.isArray(first)) return first;
    const second = recipe.mayVary ? await this.#runOnce(recipe, shiftClock) : undefined;
    return Array.isArray(second) ? compareRenders(first, second) : { documents: first, unstable: [] };
  }

  #runOnce(recipe: Recipe, edit?: FileEdit): Promise<Document[] | RenderFailure> {
    const layout = recipe.writesNothing && !edit ? recipe.workspace.layout() : undefined;
    return this.#context.sandbox.within(async (root, isLaidOut) => {
      if (isLaidOut) recipe.workspace.rewrite(root);
      else await recipe.workspace.materialize(root, edit);
      return recipe.run(root).catch((error) => describeFailure(error, recipe, root));
    }, layout);
  }

  #store(key: string, result: RecipeResult): void {
    const { cache } = this.#context;
    const slim = ({ text, ...document }: Document): StoredDocument => {
      if (text.length <= INLINE_LENGTH) return { ...document, text };
      if (!this.#storedTexts.has(document.hash)) cache.put(`text ${document.hash}`, text);
      this.#storedTexts.add(document.hash);
      return document;
    };
    const stored: Stored = "status" in result ? result : { ...result, documents: result.documents.map(slim) };
    cache.put(key, JSON.stringify(stored));
  }

  #recall(key: string): RecipeResult | undefined {
    const { cache, documents: pool } = this.#context;
    const entry = cache.get(key);
    // The cache's checksum has shown that this is what `#store` wrote.
    const stored: Stored | undefined = entry && JSON.parse(entry.toString());
    if (!stored || "status" in stored) return stored;
    const documents: Document[] = [];
    for (const { origin, ...document } of stored.documents) {
      const known = pool.find(document.hash);
      const text = known?.text ?? document.text ?? cache.get(`text ${document.hash}`)?.toString();
      if (text === undefined) return undefined;
      documents.push({ ...(known ?? pool.adopt({ ...document, text })), origin });
    }
    return { documents, unstable: stored.unstable };
  }
}

/** A tool's refusal, without our temporary folder's name and without Secret values. Other errors are thrown on. */
async function describeFailure(error: unknown, { workspace }: Recipe, root: string): Promise<RenderFailure> {
  if (error instanceof YamlError)
    return { status: "failed", cause: "tool", message: `failed to unmarshal manifest: ${error.message}` };
  if (!(error instanceof Refused)) throw error;
  const plain = error.message
    .replaceAll(`${root}/${REPO}/`, "")
    .replaceAll(`${root}/${REPO}`, ".")
    .replaceAll(`${root}/`, "");
  const message = redact(plain, await workspace.contents().catch(() => [])).slice(0, MESSAGE_LENGTH);
  return { status: "failed", cause: error.cause, message, location: error.location };
}
