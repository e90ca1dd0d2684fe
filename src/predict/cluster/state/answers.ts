import type { JsonObject } from "../../../model/json.ts";
import type { AdmissionAnswer, AdmissionQuestion, HeldObject } from "../../../model/kube/admission.ts";
import { withField } from "../../../model/path.ts";
import type { UncheckedCause } from "../../../model/unchecked.ts";
import { getOrCreate } from "../../../util/group.ts";
import { keyOf } from "../../../util/hash.ts";
import type { Manifest } from "../api/manifest.ts";

/** What became of the checks of one write. */
export interface WriteRecord {
  /** The key of the object in Git: for a pod, its workload's. */
  key: string;
  /** The Kubernetes version whose API server was asked. */
  askedOf?: string;
  unevaluated: readonly string[];
  gaps: readonly UncheckedCause[];
}

/** The real programs' answers so far, and the questions that a prediction has for them. */
export class AdmissionAnswers {
  readonly hasServer: boolean;
  /** No write is taken on trust. */
  readonly asksEverything: boolean;
  /** The questions without an answer. `modelRefuses` is what the prediction went on with. */
  readonly open = new Map<string, { question: AdmissionQuestion; modelRefuses: boolean }>();
  readonly #known: ReadonlyMap<string, AdmissionAnswer>;
  readonly #derived = new WeakMap<Manifest, Map<string, unknown>>();

  constructor(known: ReadonlyMap<string, AdmissionAnswer>, hasServer: boolean, asksEverything = false) {
    this.asksEverything = asksEverything;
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
    return this.derived(manifest, "held", () => heldObject(asSent(manifest)));
  }

  /** Works out something about a manifest once. Each `name` stands for one type. */
  derived<T>(manifest: Manifest, name: string, compute: () => T): T {
    const known = this.#derived.get(manifest) ?? new Map();
    this.#derived.set(manifest, known);
    return getOrCreate(known, name, compute);
  }
}

export function heldObject(object: JsonObject): HeldObject {
  return { hash: keyOf(object), object };
}

/** The object with the namespace that Argo CD gives it. */
export function asSent({ typedObject, apiVersion, ref }: Manifest): JsonObject {
  return withField({ ...typedObject, apiVersion }, ["metadata", "namespace"], ref.namespace || undefined);
}
