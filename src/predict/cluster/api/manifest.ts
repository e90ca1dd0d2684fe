import type { Annotations } from "../../../model/argocd/hooks.ts";
import { type JsonObject, objectAt, type Path } from "../../../model/json.ts";
import { type Document, manifestOf } from "../../../model/kube/document.ts";
import { largeIntegerPaths, withLargeIntegers } from "../../../model/kube/large-integers.ts";
import { groupKind, type Ref, refKey } from "../../../model/kube/ref.ts";
import type { Location } from "../../../model/location.ts";
import { once } from "../../../util/memo.ts";

/** An object's body, worked out on first use: most rendered objects are never looked into. */
export interface Content {
  /** Equal hashes mean equal objects. Absent for an object that the model computed. */
  hash?: string;
  object: () => JsonObject;
  annotations: () => Annotations;
  largeIntegers?: () => Path[];
  /** False only when the word is certainly nowhere in it. */
  mentions: (word: string) => boolean;
  /** As YAML or as JSON. */
  text: () => string;
}

/** Argo CD's mark of ownership. It is stored in the object, so a change to `mark` is an update. */
export interface Tracking {
  application: string;
  mark: string;
}

export interface ManifestIdentity {
  ref: Ref;
  apiVersion: string;
  origin?: Location;
  tracking?: Tracking;
}

/** An object at its place in a cluster. */
export class Manifest {
  readonly ref: Ref;
  readonly key: string;
  /** Such as `apps/Deployment`. */
  readonly groupKind: string;
  readonly apiVersion: string;
  readonly content: Content;
  readonly origin: Location | undefined;
  readonly tracking: Tracking | undefined;

  constructor({ ref, apiVersion, origin, tracking }: ManifestIdentity, content: Content) {
    this.ref = ref;
    this.key = refKey(ref);
    this.groupKind = groupKind(ref);
    this.apiVersion = apiVersion;
    this.content = content;
    this.origin = origin;
    this.tracking = tracking;
  }

  get object(): JsonObject {
    return this.content.object();
  }

  /** `object` holds a very large integer as a string. This has it as a number, as the API server gets it. */
  get typedObject(): JsonObject {
    return withLargeIntegers(this.object, this.content.largeIntegers?.() ?? []);
  }

  /** Certain to hold Argo CD's and Helm's annotations. For any other, read `object`. */
  get annotations(): Annotations {
    return this.content.annotations();
  }

  is(kind: string): boolean {
    return this.groupKind === kind;
  }

  /** True only when it is known without parsing either. */
  isSameTextAs(other: Manifest | undefined): boolean {
    return this.content.hash !== undefined && this.content.hash === other?.content.hash;
  }

  with(object: JsonObject): Manifest {
    return new Manifest(this, { ...contentOf(object), largeIntegers: this.content.largeIntegers });
  }

  /** This manifest in another form with the same annotations, computed only if someone looks. */
  deriving(compute: () => JsonObject): Manifest {
    return new Manifest(this, { ...this.content, hash: undefined, object: once(compute) });
  }
}

export function annotationsOf(object: JsonObject): Annotations {
  const entries = Object.entries(objectAt(object, "metadata", "annotations"));
  return Object.fromEntries(entries.map(([name, value]) => [name, String(value ?? "")]));
}

export function contentOf(object: JsonObject): Content {
  return {
    object: () => object,
    annotations: once(() => annotationsOf(object)),
    mentions: () => true,
    text: () => JSON.stringify(object),
  };
}

const STEERS_A_SYNC = /argocd\.argoproj\.io|helm\.sh.{1,2}(hook|resource-policy)/;

/** Parses each distinct document at most once. */
export class Contents {
  readonly #byHash = new Map<string, Content>();

  of(document: Document): Content {
    const known = this.#byHash.get(document.hash);
    if (known) return known;
    const object = once(() => manifestOf(document));
    const content: Content = {
      hash: document.hash,
      object,
      annotations: once(() => (STEERS_A_SYNC.test(document.text) ? annotationsOf(object()) : {})),
      largeIntegers: once(() => largeIntegerPaths(document.text)),
      mentions: (word) => document.text.includes(word),
      text: () => document.text,
    };
    this.#byHash.set(document.hash, content);
    return content;
  }
}
