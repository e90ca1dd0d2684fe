import { describeCauses } from "../../../model/wording/unchecked.ts";
import type { Rule } from "../../analysis/rule.ts";

export const liveNotChecked: Rule = {
  id: "live-not-checked",
  severity: "note",
  summary: "Argo CD could not be asked for the live state",
  reason: "The plan then starts from the target branch, as it does with no access at all, and knows nothing of drift.",
  fix: "Check the server's address, the token and its role.",
  *check({ input: { live } }) {
    if (!live || live.checked) return;
    const message = describeCauses(live.cause);
    yield { title: "Live state not checked", message, cause: message };
  },
};
