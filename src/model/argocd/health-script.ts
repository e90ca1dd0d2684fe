import type { JsonObject } from "../json.ts";
import type { GroupKind } from "../kube/ref.ts";
import { groupKind } from "../kube/ref.ts";
import { matchesGlob } from "./glob.ts";

/** One of a team's own Lua health checks, from `argocd-cm`. */
export interface CustomHealthScript {
  /** A glob on `group/Kind`. The core group is "". */
  groupKind: string;
  source: string;
  useOpenLibs: boolean;
}

/** What a script makes of one object. */
export interface ScriptResult {
  /** Such as `Healthy`. Absent where it returns none. */
  status?: string;
  /** It does not compile, or it throws. The message holds no value of the object's. */
  error?: { stage: "compile" | "run"; message: string };
  /** It looked for the object's `status`, so the result may change once an operator has written one. */
  readsStatus: boolean;
}

/** Undefined where Argo CD's Lua might do something else than ours. */
export type Lua = (script: CustomHealthScript, object: JsonObject) => ScriptResult | undefined;

/** As `GetHealthScript` in Argo CD's `util/lua/lua.go`: the kind's own script comes before one with a wildcard. */
export function scriptFor(scripts: readonly CustomHealthScript[], ref: GroupKind): CustomHealthScript | undefined {
  const kind = groupKind(ref);
  return scripts.find((one) => one.groupKind === kind) ?? scripts.find((one) => matchesGlob(one.groupKind, kind));
}
