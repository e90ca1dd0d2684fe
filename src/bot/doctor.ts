import { hasLiveAccess } from "../follow/live-access.ts";
import { UnusableInput } from "../io/errors.ts";
import { readRuntimeSettings } from "../io/settings/settings.ts";
import type { Diagnosis } from "./core/diagnosis.ts";
import { describeError, forgeFetch } from "./core/http.ts";
import { useProxyFromEnvironment } from "./core/proxy.ts";
import { configuredForges } from "./forges/index.ts";
import { readPolicy } from "./settings/policy.ts";
import { readSettings } from "./settings/settings.ts";

function problem(error: unknown, prefix = ""): Diagnosis[] {
  return [
    { state: "problem", message: prefix + (error instanceof UnusableInput ? error.message : describeError(error)) },
  ];
}

/** The forge's side of the service's set-up. Empty when no forge is configured. */
export async function checkForges(env: NodeJS.ProcessEnv): Promise<Diagnosis[]> {
  try {
    const settings = readSettings(env);
    const { repositories } = await readPolicy(settings.SYNCPLAN_POLICY);
    const demands = repositories.flatMap(({ accept }) => (accept ? [accept, ...(accept.restrictions ?? [])] : []));
    const uses = {
      reverts: settings.SYNCPLAN_REVERTS,
      teams: demands.some(({ teams }) => teams?.length),
      deployStatus: hasLiveAccess(readRuntimeSettings(env, "service")),
    };
    useProxyFromEnvironment();
    const options = { fetch: forgeFetch()("doctor"), publicUrl: settings.SYNCPLAN_PUBLIC_URL, uses };
    const diagnoses = configuredForges(env).map((forge) =>
      forge.diagnose(env, options).catch((error) => problem(error, `${forge.title}: `)),
    );
    return (await Promise.all(diagnoses)).flat();
  } catch (error) {
    return problem(error);
  }
}
