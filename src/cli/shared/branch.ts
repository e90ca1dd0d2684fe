import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { branchTip, openCheckout, resolveRef } from "../../io/git/checkout.ts";

/** The commit that `ref` names, or else the default branch's, with the branch and the address of `origin`. */
export async function resolveBranch(
  repo: string,
  ref: string | undefined,
): Promise<{ commit: string; branch?: string; origin: string; defaultBranch?: string }> {
  const scratch = await mkdtemp(join(tmpdir(), "syncplan-checkout-"));
  try {
    const checkout = await openCheckout(repo, scratch);
    const { defaultBranch, origin } = checkout;
    const tip = defaultBranch && branchTip(checkout, defaultBranch);
    if (ref === undefined && tip) return { commit: tip, branch: defaultBranch, origin, defaultBranch };
    const { commit, branch = defaultBranch } = await resolveRef(checkout, ref ?? "HEAD");
    return { commit, branch, origin, defaultBranch };
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
