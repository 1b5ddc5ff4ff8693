// What passes between the daemon's thread and the worker's.
import type { MessagePort } from 'node:worker_threads';
import type { ErrorRecord } from '../protocol/errors.js';
import type { Progress } from '../protocol/frames.js';
import type { SearchRequest, SearchResult, ShowRequest, ShowResult } from '../protocol/recall.js';
import type { Scope } from './scope.js';

export interface WorkerSetup {
  /** Where the index is kept. */
  directory: string;
  archive: string;
  /** Not 0 once the running job is cancelled. The worker is too busy to read a message. */
  cancelled: Int32Array;
}

export interface AssistantSetup {
  port: MessagePort;
  archive: string;
}

export interface Actions {
  search: { request: SearchRequest; result: SearchResult };
  show: { request: ShowRequest; result: ShowResult };
}

export type Job = {
  [Name in keyof Actions]: { action: Name; request: Actions[Name]['request']; scope: Scope };
}[keyof Actions];

export type ToWorker = { job: Job } | { secrets: string[] } | { retire: true };

export type FromWorker = { progress: Progress } | { result: SearchResult | ShowResult } | { error: ErrorRecord };

/** Room in a thread for parsed records to die young. */
export const NURSERY_MB = 24;
