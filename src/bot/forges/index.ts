import type { ForgeModule } from "../core/forge-module.ts";
import { gitea } from "./gitea/index.ts";
import { github } from "./github/index.ts";
import { gitlab } from "./gitlab/index.ts";

/** Gitea is first since its runners set GitHub's marker as well as their own. */
export const forgeModules: readonly ForgeModule[] = [gitea, github, gitlab];

/** A forge is on when any of its credentials is set, and then needs all its variables. */
export function configuredForges(env: NodeJS.ProcessEnv): ForgeModule[] {
  return forgeModules.filter(({ credentials }) => credentials.some((name) => env[name]));
}
