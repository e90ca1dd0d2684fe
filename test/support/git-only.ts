/** Keeps a plan from asking a real registry or the public catalogue. A test of either names its own. */
export const GIT_ONLY = { SYNCPLAN_VERIFY_IMAGES: "false", SYNCPLAN_SCHEMAS: "off" };
