import { EnvHttpProxyAgent, setGlobalDispatcher } from "undici";

/** Node's `fetch` ignores `HTTPS_PROXY` and `NO_PROXY` until told otherwise. */
export function useProxyFromEnvironment(): void {
  setGlobalDispatcher(new EnvHttpProxyAgent());
}
