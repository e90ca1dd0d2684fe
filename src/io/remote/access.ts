import { matchesAny } from "../../util/paths.ts";
import type { RuntimeSettings } from "../settings/settings.ts";
import type { Keyring } from "./credentials.ts";

/** Who reads other Git repositories, and with what. */
export interface RemoteAccess {
  runtime: RuntimeSettings;
  keyring: Keyring;
  /** The repository under review. */
  reader: string;
  scratch: string;
  signal?: AbortSignal;
}

export function mayUseCredential({ runtime, reader }: RemoteAccess, id: string): boolean {
  if (!runtime.untrusted || id === reader) return true;
  const matches = (glob: string, text: string): boolean => matchesAny([glob.toLowerCase()], text);
  return runtime.crossRepository.some((rule) => matches(rule.reader, reader) && matches(rule.source, id));
}
