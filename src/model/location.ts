/** A place in the repository under review. The path is relative to its root; lines count from 1. */
export interface Location {
  path: string;
  line?: number;
}
