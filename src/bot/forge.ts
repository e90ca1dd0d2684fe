import type { IncomingHttpHeaders } from "node:http";
import { z } from "zod";
import { severitySchema } from "../model/plan.ts";
import type { Event, EventOf, Place, Repository, User } from "./events.ts";

export interface Forge {
  name: Repository["forge"];
  /** The most bytes in a comment. */
  commentLimit: number;
  verify(headers: IncomingHttpHeaders, body: string): Promise<boolean>;
  /** Throws a `ZodError` when an event that we take has the wrong shape. */
  translate(headers: IncomingHttpHeaders, payload: unknown): Event[];
  open(repository: Repository): Promise<RepositoryClient>;
  /** Those to sweep even if no webhook has come from them. */
  repositories(): Promise<Repository[]>;
}

export interface Comments {
  /** Those that we wrote, oldest first. */
  list(number: number): Promise<{ id: number; body: string }[]>;
  create(number: number, body: string): Promise<number>;
  edit(number: number, id: number, body: string): Promise<void>;
}

export interface RepositoryClient {
  comments: Comments;
  remote(): Promise<Remote>;
  pull(number: number): Promise<Pull>;
  openPulls(): Promise<Pull[]>;
  mergeGroups(): Promise<EventOf<"review">[]>;
  role(user: User): Promise<Role>;
  react(number: number, comment: number): Promise<void>;
  /** `open` says that we may have left a pending status in that place, and gives its id if we got one. */
  setStatus(pull: Pull, place: Place, status: Status, open?: { id?: number }): Promise<{ place: Place; id?: number }>;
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
  target: string;
  /** The commit to compare with, where that is not the target's tip. */
  base?: string;
  /** The source branch, unless it is in a fork. */
  branch?: string;
  fork: boolean;
  author?: string;
  /** GitLab's head pipeline. */
  place?: Place;
}

/** In rising order. */
export const roles = ["none", "write", "maintain", "admin"] as const;
export type Role = (typeof roles)[number];

export const STATUS_NAME = "syncplan";

export const statusSchema = z.object({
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

export type Status = z.infer<typeof statusSchema>;

/** Where the service listens for a forge's events. */
export function webhookPath(forge: Forge["name"]): string {
  return `/api/${forge}/webhooks`;
}
