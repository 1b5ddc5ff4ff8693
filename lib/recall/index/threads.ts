// The threads that build segments. They start when there is work, and end with their memory soon after it.
import { Worker } from 'node:worker_threads';
import { launcherPath } from '../../config/installation.js';
import type { Vendor } from '../../protocol/sessions.js';
import type { Span } from '../../protocol/spans.js';
import { collectGarbage } from '../garbage.js';
import type { BuiltSegment } from './segment.js';

const THREADS = 2;
/** A thread has a second task waiting, so that it is never idle between two. */
const TASKS_PER_THREAD = 2;
const IDLE_MS = 250;
/** With a young generation of this size, most parsed records are freed by the cheap kind of garbage collection. */
const YOUNG_GENERATION_MB = 12;

/** What the threads deliver is soon garbage, but lies outside the heap, where V8 is slow to notice it. */
const COLLECT_AFTER_BYTES = 16 * 1024 * 1024;

export interface ThreadSetup {
  archive: string;
  secrets: string[];
}

export interface BuildRequest {
  path: string;
  vendor: Vendor;
  range: Span;
  withText: boolean;
}

interface Task {
  request: BuildRequest;
  resolve(built: BuiltSegment): void;
  reject(error: unknown): void;
}

export class IndexThreads {
  readonly #setup: ThreadSetup;
  readonly #waiting: Task[] = [];
  /** Each answers its tasks in order. */
  readonly #threads = new Map<Worker, Task[]>();
  #idle?: NodeJS.Timeout;
  #receivedBytes = 0;

  constructor(setup: ThreadSetup) {
    this.#setup = setup;
  }

  build(request: BuildRequest): Promise<BuiltSegment> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ request, resolve, reject });
      this.#dispatch();
    });
  }

  #dispatch(): void {
    clearTimeout(this.#idle);
    while (this.#waiting.length > 0) {
      const thread = this.#leastBusy();
      if (!thread) return;
      const task = this.#waiting.shift()!;
      this.#threads.get(thread)!.push(task);
      thread.postMessage(task.request);
    }
    if ([...this.#threads.values()].every((tasks) => tasks.length === 0)) {
      this.#idle = setTimeout(() => this.#endAll(), IDLE_MS);
    }
  }

  #leastBusy(): Worker | undefined {
    const [least] = [...this.#threads].sort(([, a], [, b]) => a.length - b.length);
    const load = least?.[1].length ?? Infinity;
    if (load > 0 && this.#threads.size < THREADS) return this.#start();
    return load < TASKS_PER_THREAD ? least![0] : undefined;
  }

  #start(): Worker {
    const resourceLimits = { maxYoungGenerationSizeMb: YOUNG_GENERATION_MB };
    const thread = new Worker(launcherPath, { argv: ['recall-indexer'], workerData: this.#setup, resourceLimits });
    const tasks: Task[] = [];
    this.#threads.set(thread, tasks);
    thread.on('message', (built: BuiltSegment) => {
      tasks.shift()?.resolve(built);
      this.#dispatch();
      this.#receivedBytes += built.blocks.byteLength + (built.text?.length ?? 0);
      if (this.#receivedBytes < COLLECT_AFTER_BYTES) return;
      this.#receivedBytes = 0;
      collectGarbage();
    });
    thread.on('error', (error) => {
      this.#threads.delete(thread);
      for (const task of tasks.splice(0)) task.reject(error);
      this.#dispatch();
    });
    return thread;
  }

  #endAll(): void {
    for (const thread of this.#threads.keys()) void thread.terminate();
    this.#threads.clear();
  }
}
