import { lookup } from "node:dns/promises";
import { BlockList, isIP } from "node:net";
import { matchesAny } from "../../util/paths.ts";
import { NotChecked } from "../errors.ts";
import type { RuntimeSettings } from "../settings/settings.ts";

const PRIVATE = new BlockList();
for (const range of [
  ...["0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12", "192.0.0.0/24"],
  ...["192.168.0.0/16", "198.18.0.0/15", "224.0.0.0/3", "::/96", "64:ff9b::/32", "2002::/16", "fc00::/6", "ff00::/8"],
]) {
  const [address = "", bits] = range.split("/");
  PRIVATE.addSubnet(address, Number(bits), isIP(address) === 6 ? "ipv6" : "ipv4");
}

export function isPrivateAddress(address: string): boolean {
  return PRIVATE.check(address, isIP(address) === 6 ? "ipv6" : "ipv4");
}

function isListed(globs: readonly string[], { host, hostname, pathname }: URL): boolean {
  const patterns = globs.map((glob) => glob.toLowerCase().replace(/^\w+:\/\/|\/$/g, ""));
  const segments = pathname
    .toLowerCase()
    .replace(/\.git$/, "")
    .split("/");
  return patterns.some((pattern) => {
    // Host and path are matched apart, so that a path cannot pose as a host.
    const [hostGlob = "", ...path] = pattern.split("/");
    if (!matchesAny([hostGlob], host) && !matchesAny([hostGlob], hostname)) return false;
    return path.every((glob, index) => matchesAny([glob], segments[index + 1] ?? ""));
  });
}

/**
 * Throws `NotChecked` unless the operator lets a repository download from this URL. Where its addresses had to be
 * checked, returns them: connect to those, since a second look-up could give others.
 */
export async function admit(url: URL, runtime: RuntimeSettings, redirected = false): Promise<string[] | undefined> {
  const { host } = url;
  if (runtime.forgeHosts.includes(url.host)) return undefined;
  if (runtime.offline) {
    throw new NotChecked({ kind: "offline", host });
  }
  if (isListed(runtime.allowedSources, url)) return undefined;
  if (runtime.allowedSources.length) {
    throw new NotChecked({ kind: "source-not-allowed", host, redirected });
  }
  if (!runtime.untrusted || isListed(runtime.privateHosts, url)) return undefined;
  const found = await lookup(url.hostname.replace(/^\[|\]$/g, ""), { all: true }).catch((error) => {
    // Behind a proxy, outside names often resolve only there.
    if (Object.keys(runtime.network).some((name) => /^https?_proxy$/i.test(name))) return [];
    throw new NotChecked({ kind: "unreachable", host, code: error.code });
  });
  if (found.some(({ address }) => isPrivateAddress(address))) {
    throw new NotChecked({ kind: "private-address", host });
  }
  return found.map(({ address }) => address);
}
