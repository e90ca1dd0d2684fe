import type { JsonObject } from "../../../model/json.ts";
import type { AdmissionAnswer, AdmissionQuestion, HeldObject } from "../../../model/kube/admission.ts";
import { withField } from "../../../model/path.ts";
import { keyOf } from "../../../util/hash.ts";
import type { Manifest } from "../api/manifest.ts";

/** What the real programs left out of their judgement. */
export interface Unjudged {
  /** The policies and webhooks that may apply, and that were not evaluated. */
  policies: string[];
  /** It deserved the API server's judgement, and got only the model's. */
  isModelOnly: boolean;
  /** The object's kind, when the API server was asked and gave no verdict. */
  inconclusiveKind?: string;
}

/** The real programs' answers so far, and the questions that a prediction has for them. */
export class AdmissionAnswers {
  readonly hasServer: boolean;
  /** The questions without an answer. `modelRefuses` is what the prediction went on with. */
  readonly open = new Map<string, { question: AdmissionQuestion; modelRefuses: boolean }>();
  readonly #known: ReadonlyMap<string, AdmissionAnswer>;
  readonly #held = new WeakMap<Manifest, HeldObject>();

  constructor(known: ReadonlyMap<string, AdmissionAnswer>, hasServer: boolean) {
    this.#known = known;
    this.hasServer = hasServer;
  }

  /** Undefined until the question has been answered. */
  ask(parts: Omit<AdmissionQuestion, "id">, modelRefuses: boolean): AdmissionAnswer | undefined {
    const { surroundings, kyvernoPolicies, ...write } = parts;
    const id = keyOf(
      write,
      [surroundings, kyvernoPolicies].map((objects) => objects.map(({ hash }) => hash)),
    );
    const answer = this.#known.get(id);
    if (!answer) this.open.set(id, { question: { id, ...parts }, modelRefuses });
    return answer;
  }

  /** Each object is hashed once: a CRD can run to megabytes. */
  held(manifest: Manifest): HeldObject {
    const held = this.#held.get(manifest) ?? heldObject(asSent(manifest));
    this.#held.set(manifest, held);
    return held;
  }
}

export function heldObject(object: JsonObject): HeldObject {
  return { hash: keyOf(object), object };
}

/** The object with the namespace that Argo CD gives it. */
export function asSent({ typedObject, apiVersion, ref }: Manifest): JsonObject {
  return withField({ ...typedObject, apiVersion }, ["metadata", "namespace"], ref.namespace || undefined);
}
