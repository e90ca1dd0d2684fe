import { type RuntimeSettings, readRuntimeSettings } from "../io/settings/settings.ts";

export interface RepositoryOptions {
  repo: string;
  config?: string;
  offline?: boolean;
}

export function runtimeFor({ offline }: RepositoryOptions): RuntimeSettings {
  const runtime = readRuntimeSettings(process.env);
  return { ...runtime, offline: offline ?? runtime.offline };
}
