import * as z from "zod";
import { unlessRefused } from "../../core/http.ts";
import type { GitLabApi } from "./api.ts";

/** The user whose token we hold. */
export interface Account {
  is(user: unknown): Promise<boolean>;
  /** Takes our identity from a note that we wrote, for a token that may not ask GitLab who it is. */
  learn(author: unknown): void;
}

const userSchema = z.object({ id: z.number(), username: z.string() }).partial().catch({});

export function ownAccount(api: GitLabApi): Account {
  let told: z.infer<typeof userSchema> | undefined;
  let seen: z.infer<typeof userSchema> = {};
  return {
    async is(user) {
      told ??= userSchema.parse(await unlessRefused(api.Users.showCurrentUser()));
      const own = { ...seen, ...told };
      const { id, username } = userSchema.parse(user);
      if (id !== undefined && own.id !== undefined) return id === own.id;
      return username !== undefined && username === own.username;
    },
    learn(author) {
      seen = userSchema.parse(author);
    },
  };
}
