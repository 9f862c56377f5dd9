/** A request that has ended. `route` is the pattern that it matched, never its path, which may hold a token. */
export interface Served {
  method: string;
  route: string;
  status: number;
  ms: number;
}

/** What this node is serving, for its metrics. */
export interface Traffic {
  sockets: number;
  /** Set by the first scrape, so that a server which nobody monitors counts nothing. */
  onServed?(request: Served): void;
}
