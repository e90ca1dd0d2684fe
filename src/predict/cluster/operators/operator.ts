import type { JsonObject } from "../../../model/json.ts";
import { stringAt } from "../../../model/json.ts";
import type { Manifest } from "../api/manifest.ts";
import type { Kind } from "../kinds/kind.ts";
import type { Product } from "../state/facts.ts";

/** A Kubernetes operator: its custom kinds, and what it does to the objects of other kinds. */
export interface Operator {
  name: string;
  kinds: Kind[];
  /** Whether it restarts the workload when this ConfigMap or Secret changes. */
  reloads?: (workload: Manifest, configuration: Manifest) => boolean;
  /** The start of the annotations that ask it to fill in a `caBundle`. */
  caInjectionAnnotation?: string;
}

/** Fills each `{a.b}` in with that field. Undefined when the object lacks one. */
function fillIn(template: string, object: JsonObject): string | undefined {
  const parts = template
    .split(/\{([^}]*)\}/)
    .map((part, index) => (index % 2 ? stringAt(object, ...part.split(".")) : part));
  return parts.includes(undefined) ? undefined : parts.join("");
}

export const OWN_NAME = "{metadata.name}";

/** An object that `maker` has created, under the first of these names that can be filled in. */
export function product({ object }: Manifest, kind: string, names: string[], keys?: string[]): Product[] {
  const name = names.map((template) => fillIn(template, object)).find(Boolean);
  return name ? [{ kind, name, keys }] : [];
}

/** A kind of which we know only that it creates a Secret. */
export function secretMaker(groupKind: string, name: string = OWN_NAME): Kind {
  return { groupKind, creates: (manifest) => product(manifest, "Secret", [name]) };
}

/** A kind of which we know only that it has no namespace. */
export function clusterScopedKind(groupKind: string): Kind {
  return { groupKind, clusterScoped: true };
}
