import { UnusableInput } from "../io/errors.ts";
import type { ForgeCheck } from "./check.ts";
import { describeError, forgeFetch } from "./http.ts";
import { readPolicy } from "./policy.ts";
import { useProxyFromEnvironment } from "./proxy.ts";
import { readSettings } from "./settings.ts";

/** The forge's side of the service's set-up. Empty when no forge is configured. */
export async function checkForges(env: NodeJS.ProcessEnv): Promise<ForgeCheck[]> {
  const failed =
    (what: string) =>
    (error: unknown): ForgeCheck[] => [
      { state: "problem", message: `${what}${error instanceof UnusableInput ? error.message : describeError(error)}` },
    ];
  try {
    const { github, gitlab, SYNCPLAN_POLICY, SYNCPLAN_PUBLIC_URL } = readSettings(env);
    await readPolicy(SYNCPLAN_POLICY);
    useProxyFromEnvironment();
    const fetch = forgeFetch()("doctor");
    const checks = [
      github && import("./github/doctor.ts").then(({ checkApp }) => checkApp(github, fetch)).catch(failed("GitHub: ")),
      gitlab &&
        import("./gitlab/doctor.ts")
          .then(({ checkToken }) => checkToken(gitlab, fetch, SYNCPLAN_PUBLIC_URL))
          .catch(failed("GitLab: ")),
    ];
    return (await Promise.all(checks)).flatMap((each) => each ?? []);
  } catch (error) {
    return failed("")(error);
  }
}
