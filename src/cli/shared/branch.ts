import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { branchTip, openCheckout, resolveRef } from "../../io/git/checkout.ts";

/** The commit that `ref` names, or else the default branch's, with the branch, the top folder and the address of `origin`. */
export async function resolveBranch(
  repo: string,
  ref: string | undefined,
): Promise<{ commit: string; branch?: string; root: string; origin: string; defaultBranch?: string }> {
  const scratch = await mkdtemp(join(tmpdir(), "syncplan-checkout-"));
  try {
    const checkout = await openCheckout(repo, scratch);
    const { defaultBranch, origin, path: root } = checkout;
    const tip = defaultBranch && branchTip(checkout, defaultBranch);
    if (ref === undefined && tip) return { commit: tip, branch: defaultBranch, root, origin, defaultBranch };
    const { commit, branch = defaultBranch } = await resolveRef(checkout, ref ?? "HEAD");
    return { commit, branch, root, origin, defaultBranch };
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
