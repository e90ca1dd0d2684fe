import type { Config } from "../../model/config/config.ts";
import { numberAt } from "../../model/json.ts";
import type { GroupKind } from "../../model/kube/ref.ts";
import { groupKind } from "../../model/kube/ref.ts";
import type { Manifest } from "./api/manifest.ts";
import { builtInKinds } from "./kinds/index.ts";
import type { Kind } from "./kinds/kind.ts";
import { operators } from "./operators/index.ts";
import { product } from "./operators/operator.ts";
import type { KindLookup, Product } from "./state/facts.ts";

const KINDS: ReadonlyMap<string, Kind> = new Map(
  [...builtInKinds, ...operators.flatMap(({ kinds }) => kinds)].map((kind) => [kind.groupKind, kind]),
);

/** A kind that has no module gets one that knows nothing. */
export function kindOf(ref: GroupKind): Kind {
  return KINDS.get(groupKind(ref)) ?? { groupKind: groupKind(ref) };
}

export function runsPods(manifest: Manifest): boolean {
  return kindOf(manifest.ref).startsPods === true && numberAt(manifest.object, "spec", "replicas") !== 0;
}

/** For a kind that is neither built in nor has its CRD in Git. */
export function looksClusterScoped(ref: GroupKind): boolean {
  return (
    kindOf(ref).clusterScoped ??
    (/^Cluster[A-Z]|.Class$/.test(ref.kind) || groupKind(ref) === "policy/PodSecurityPolicy")
  );
}

/** `configured` are the operators that a team describes in its configuration. */
export function kindLookup(configured: Config["operators"]): KindLookup {
  function productsOf(maker: Manifest): Product[] {
    const described = configured.filter(({ kind }) => maker.is(kind));
    return [
      ...(kindOf(maker.ref).creates?.(maker) ?? []),
      ...described.flatMap(({ creates, name }) => product(maker, creates, [name])),
    ];
  }
  return { productsOf, runsPods, kindOf };
}
