import { code, list } from "../../../model/prose.ts";
import type { Rule } from "../../analysis/rule.ts";

export const encryptedChange: Rule = {
  id: "encrypted-change",
  severity: "note",
  traits: ["hidden-values"],
  summary: "Encrypted values change",
  reason: "syncplan never decrypts. It renders with placeholders, and can say only which keys changed.",
  fix: "Review the values with the key that decrypts them.",
  explain(problem) {
    if (problem.kind !== "encrypted-change") return undefined;
    const { file, keys } = problem;
    return {
      title: "Encrypted values change",
      message: `In the encrypted file ${code(file)}, ${list(keys.map(code), 10)} changed. Placeholders stand in for the values.`,
      fix: "syncplan cannot decrypt them. Decrypt the file yourself to review the new values.",
      key: file,
    };
  },
};
