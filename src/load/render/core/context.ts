import type { Toolchain } from "../../../io/tools/toolchain.ts";
import type { Repos } from "../../open/repos.ts";
import type { CapabilityLists } from "./capabilities.ts";
import type { ChartReader } from "./chart.ts";
import type { DocumentPool } from "./documents.ts";

/** What the renderers of every type of source share. */
export interface RenderContext extends Toolchain {
  repos: Repos;
  documents: DocumentPool;
  charts: ChartReader;
  capabilities: CapabilityLists;
}
