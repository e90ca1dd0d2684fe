import type { Inputs } from "../model/inputs.ts";
import { UnusableInput } from "./errors.ts";
import type { LoadRequest } from "./request.ts";

export { UnusableInput } from "./errors.ts";
export { lastChange } from "./git/git.ts";
export type { KnownInstance, LoadRequest, Progress } from "./request.ts";

/** Two commits → all that `predict` may know. Throws `UnusableInput`. */
export async function load(request: LoadRequest): Promise<Inputs> {
  throw new UnusableInput(`${request.repo}: loading is not built yet`);
}
