import { UnusableInput } from "../../../../io/errors.ts";

export function checkCount(count: number, limit: number): void {
  if (count <= limit) return;
  throw new UnusableInput(`there are more than ${limit} Applications. The limit is SYNCPLAN_MAX_APPLICATIONS.`);
}
