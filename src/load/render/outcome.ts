import { Refused } from "../../io/errors.ts";
import type { Document } from "../../model/kube/document.ts";
import { YamlError } from "../../model/kube/yaml.ts";
import type { Rendered, RenderFailure } from "../../model/render.ts";
import { keyOf } from "../../util/hash.ts";
import type { Session } from "../session.ts";
import type { Recipe } from "./job.ts";
import { redact } from "./redact.ts";
import { compareRenders, shiftClock } from "./unstable.ts";
import { type Edit, REPO } from "./workspace.ts";

type Output = Pick<Rendered, "documents" | "unstable">;

/** What running a recipe gave. A failure is kept too: it would only fail again. */
export type Outcome = Output | RenderFailure;

type StoredDocument = Omit<Document, "text"> & { text?: string };
type Stored = (Omit<Output, "documents"> & { documents: StoredDocument[] }) | RenderFailure;

/** A larger document gets an entry of its own, which all renders that hold it share. */
const INLINE_LENGTH = 32 * 1024;
const MESSAGE_LENGTH = 2000;

export function outcomeOf(recipe: Recipe, session: Session): Promise<Outcome> {
  const key = keyOf("render", recipe.key, recipe.workspace.key());
  return session.outcomes.get(key, async () => {
    const kept = recipe.floats ? undefined : recall(key, session);
    if (kept) return kept;
    const outcome = await session.processes(() => produce(recipe, session));
    // What we lacked this time, such as a program, may be there next time.
    const isExcused = "status" in outcome && recipe.excuse?.(outcome.message) && !recipe.missing?.length;
    if (!recipe.floats && !isExcused) keep(key, outcome, session);
    return outcome;
  });
}

async function produce(recipe: Recipe, { sandbox }: Session): Promise<Outcome> {
  const once = (edit?: Edit): Promise<Document[] | RenderFailure> =>
    sandbox.within(
      async (root, isLaidOut) => {
        if (isLaidOut) recipe.workspace.rewrite(root);
        else await recipe.workspace.materialize(root, edit);
        try {
          return await recipe.run(root);
        } catch (error) {
          if (error instanceof YamlError)
            return { status: "failed", cause: "tool", message: `failed to unmarshal manifest: ${error.message}` };
          if (!(error instanceof Refused)) throw error;
          const plain = error.message
            .replaceAll(`${root}/${REPO}/`, "")
            .replaceAll(`${root}/${REPO}`, ".")
            .replaceAll(`${root}/`, "");
          const message = redact(plain, await recipe.workspace.contents().catch(() => [])).slice(0, MESSAGE_LENGTH);
          return { status: "failed", cause: error.cause, message, location: error.location };
        }
      },
      recipe.writesNothing && !edit ? recipe.workspace.layout() : undefined,
    );
  const first = await once();
  if (!Array.isArray(first)) return first;
  const second = recipe.mayVary ? await once(shiftClock) : undefined;
  return Array.isArray(second) ? compareRenders(first, second) : { documents: first, unstable: [] };
}

function keep(key: string, outcome: Outcome, { cache, texts }: Session): void {
  const slim = ({ text, ...document }: Document): StoredDocument => {
    if (text.length <= INLINE_LENGTH) return { ...document, text };
    texts.get(document.hash, () => cache.put(`text ${document.hash}`, text));
    return document;
  };
  const stored: Stored = "status" in outcome ? outcome : { ...outcome, documents: outcome.documents.map(slim) };
  cache.put(key, JSON.stringify(stored));
}

function recall(key: string, { cache, documents: pool }: Session): Outcome | undefined {
  const entry = cache.get(key);
  // The checksum has shown that this is what `keep` wrote.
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
