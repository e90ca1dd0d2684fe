import type { Rule } from "../../analysis/rule.ts";

export const encryptedChange: Rule = {
  id: "encrypted-change",
  severity: "note",
  summary: "Encrypted values change",
  reason: "syncplan never decrypts. It renders with placeholders, and can say only which keys changed.",
  fix: "Review the values with the key that decrypts them.",
  explains: { kind: "encrypted-change", title: "Encrypted values change" },
};
