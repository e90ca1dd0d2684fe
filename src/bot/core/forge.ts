import type { IncomingHttpHeaders } from "node:http";
import * as z from "zod";
import type { Edit } from "../../model/edit.ts";
import { severitySchema } from "../../model/rule.ts";
import type { BotEvent, EventOf, Repository, StatusTarget, User } from "./events.ts";

export interface Forge {
  name: string;
  /** The most bytes in a comment. */
  commentLimit: number;
  /** What stands before a pull request's number to make it a link. */
  pullPrefix: string;
  /**
   * True where a status may have to move with no new commit, as to a new pipeline. A sweep then reads each pull
   * request.
   */
  movesStatusTargets?: boolean;
  verify(headers: IncomingHttpHeaders, body: string): Promise<boolean>;
  /** Throws a `ZodError` when an event that we take has the wrong shape. */
  translate(headers: IncomingHttpHeaders, payload: unknown): BotEvent[];
  open(repository: Repository): Promise<RepositoryClient>;
  /** The repositories to sweep even if no webhook has come from them. */
  repositories(): Promise<Repository[]>;
  /** When our token stops working, if it does. */
  tokenExpiry?(): Promise<Date | undefined>;
}

export interface Comments {
  /** The comments that we wrote, oldest first. */
  list(number: number): Promise<{ id: number; body: string }[]>;
  create(number: number, body: string): Promise<number>;
  edit(number: number, id: number, body: string): Promise<void>;
}

/** Comments on lines of the diff, whose edit the author can apply with a click. */
export interface Suggestions {
  /** Ours. */
  list(number: number): Promise<{ id: number; body: string }[]>;
  /** `body` writes the comment, given the words that open this forge's code block. */
  create(pull: Pull, edit: Edit, body: (info: string) => string): Promise<void>;
  remove(number: number, id: number): Promise<void>;
}

/** A pull request's labels, by name. */
export interface Labels {
  list(number: number): Promise<string[]>;
  /** Makes the label too, if the repository lacks it. */
  add(number: number, name: string): Promise<void>;
  remove(number: number, name: string): Promise<void>;
}

export interface RepositoryClient {
  comments: Comments;
  labels: Labels;
  /** Absent where the forge has none. */
  suggestions?: Suggestions;
  writer: RepositoryWriter;
  /** The repository under the name that it has now. */
  current(): Promise<Repository>;
  remote(): Promise<Remote>;
  pull(number: number): Promise<Pull>;
  openPulls(): Promise<Pull[]>;
  /** The pull requests that were merged last, a page of them. */
  mergedPulls(): Promise<Pull[]>;
  /** Who has pushed to it since it was opened, by name. */
  pushers(pull: Pull): Promise<string[]>;
  /** The entries of the merge queues, given the commit of each branch. */
  mergeGroups(tips: ReadonlyMap<string, string>): EventOf<"review">[];
  role(user: User): Promise<RepositoryRole>;
  /** `team` is `organization/team`, or a GitLab group's path. */
  isInTeam(team: string, user: User): Promise<boolean>;
  react(number: number, comment: number): Promise<void>;
  /** Pass `open` if we may have left a pending status on that target, with its id if the forge gave one. */
  setStatus(
    pull: Pull,
    statusTarget: StatusTarget,
    status: CommitStatus,
    open?: { id?: number },
  ): Promise<StatusReceipt>;
}

export interface StatusReceipt {
  statusTarget: StatusTarget;
  id?: number;
  /** The forge could not be shown this status yet, so it must be posted again. */
  isHeld?: boolean;
}

/** Used for `/syncplan revert` alone, and only where the operator allows that. */
export interface RepositoryWriter {
  /** The open pull request from that branch of the repository itself. */
  findPull(branch: string, target: string): Promise<number | undefined>;
  openPull(pull: { branch: string; target: string; title: string; body: string }): Promise<number>;
}

export interface Remote {
  url: string;
  credential: { username: string; password: string };
}

export interface Pull {
  number: number;
  open: boolean;
  head: string;
  /** Where the target repository keeps the head commit. */
  ref: string;
  /** The branch on which it lands. In a stack, that is the base of the whole stack. */
  target: string;
  /** In a stack: the head of the pull request below it, which lands with it. */
  below?: string;
  /** The commit to compare with, where that is not the target's tip. */
  base?: string;
  /** The source branch, unless it is in a fork. */
  branch?: string;
  fork: boolean;
  author?: string;
  /** ISO 8601. */
  openedAt?: string;
  /** Where the merge button looks for the status, if not simply on the head commit. */
  statusTarget?: StatusTarget;
  merge?: PullMerge;
}

export interface PullMerge {
  /** The target's tip just after the merge. After a fast-forward it is the head itself. */
  commit: string;
  /**
   * Set where the forge names no merge commit. `commit` is then the head, and the target may have a rebased copy of it.
   */
  mayBeRebased?: boolean;
  /** A commit of the target from before the merge, at or after the one that the pull request started from. */
  base?: string;
  /** ISO 8601. */
  at?: string;
}

/** In rising order. */
export const roles = ["none", "write", "maintain", "admin"] as const;
export type RepositoryRole = (typeof roles)[number];

export const STATUS_NAME = "syncplan";

/** On the merge commit. It must not be the required check's name, since a fast-forward makes the two commits one. */
export const DEPLOY_STATUS_NAME = "syncplan/deploy";

export const statusSchema = z.object({
  /** By default, that of the required check. */
  name: z.string().optional(),
  /** `waiting` blocks, as `failure` does. There is no neutral state: a required check would pass on it. */
  state: z.enum(["pending", "success", "failure", "waiting", "cancelled"]),
  title: z.string(),
  /** Markdown. */
  summary: z.string().optional(),
  url: z.string().optional(),
  annotations: z
    .array(
      z.object({ path: z.string(), line: z.number(), level: severitySchema, title: z.string(), message: z.string() }),
    )
    .optional(),
});

export type CommitStatus = z.infer<typeof statusSchema>;

/** Where the service listens for a forge's events. */
export function webhookPath(forge: string): string {
  return `/api/${forge}/webhooks`;
}
