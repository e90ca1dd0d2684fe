import { UnusableInput } from "../../io/errors.ts";
import type { Session } from "../session.ts";

export function checkCount(count: number, { runtime: { limits } }: Session): void {
  if (count <= limits.applications) return;
  throw new UnusableInput(
    `there are more than ${limits.applications} Applications. The limit is SYNCPLAN_MAX_APPLICATIONS.`,
  );
}
