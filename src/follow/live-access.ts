import type { RuntimeSettings } from "../io/settings/settings.ts";

export function hasLiveAccess({ live }: RuntimeSettings): boolean {
  return live.servers.length > 0;
}

/** For a plan of commits that are merged already: Argo CD's state is no longer the one that they landed on. */
export function withoutLiveAccess(runtime: RuntimeSettings): RuntimeSettings {
  return { ...runtime, live: { ...runtime.live, servers: [] } };
}
