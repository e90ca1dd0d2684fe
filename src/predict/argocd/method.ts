import type { Application } from "../../model/argocd/application.ts";
import type { Behaviour } from "../../model/argocd/behaviour.ts";
import { hasResourceOption, hasSyncOption } from "../../model/argocd/options.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import type { Method } from "../cluster/api/merge.ts";
import type { LiveObject } from "../cluster/state/cluster.ts";
import type { SyncContext } from "./context.ts";

export function hasOptionOnEither(
  option: string,
  target: Manifest,
  live: Manifest | undefined,
  behaviour: Behaviour,
): boolean {
  const isOnLive = behaviour.readsLiveOptions && hasResourceOption(live?.annotations, option);
  return isOnLive || hasResourceOption(target.annotations, option);
}

export function asksForServerSide(application: Application, target: Manifest): boolean {
  return (
    hasSyncOption(application, "ServerSideApply=true") || hasResourceOption(target.annotations, "ServerSideApply=true")
  );
}

type MethodContext = Pick<SyncContext, "application" | "settings">;

export function methodOf({ application, settings }: MethodContext, target: Manifest, live?: Manifest): Method {
  if (hasSyncOption(application, "Replace=true") || hasOptionOnEither("Replace=true", target, live, settings.behaviour))
    return "replace";
  const optsOut = settings.behaviour.serverSideOptOut && hasResourceOption(target.annotations, "ServerSideApply=false");
  return asksForServerSide(application, target) && !optsOut ? "server" : "client";
}

/** `kubectl auth reconcile` recreates a binding for a new role, which an apply alone cannot. */
export function reconcilesRbac(method: Method, behaviour: Behaviour): boolean {
  const skips = { client: false, server: behaviour.skipsAuthReconcile, replace: behaviour.replaceSkipsAuthReconcile };
  return !skips[method];
}

/**
 * The part that server-side apply owns alone. `kubectl auth reconcile` also owns an RBAC object's labels and
 * annotations.
 */
function solelyOwned(manifest: Manifest): Manifest {
  if (manifest.ref.group !== "rbac.authorization.k8s.io") return manifest;
  return manifest.deriving(() => ({ ...manifest.object, metadata: { name: manifest.ref.name } }));
}

/** What the next apply remembers of this write. `replace` leaves no record, and drops the old one. */
export function recordOf(
  manifest: Manifest,
  method: Method,
  behaviour: Behaviour,
  live?: LiveObject,
): Pick<LiveObject, "written" | "lastApplied" | "serverApplied"> {
  const owned = (): Manifest => (reconcilesRbac(method, behaviour) ? solelyOwned(manifest) : manifest);
  return {
    written: { manifest, method },
    lastApplied: method === "client" ? manifest : undefined,
    serverApplied: method === "server" ? owned() : live?.serverApplied,
  };
}
