// The daemon's handle on the worker thread. The worker starts with the first search, and leaves, with all its memory,
// a little after the last.
import { Worker } from 'node:worker_threads';
import { launcherPath } from '../config/installation.js';
import { messageOf, OctError } from '../protocol/errors.js';
import type { Progress } from '../protocol/frames.js';
import { type Actions, type FromWorker, type Job, NURSERY_MB, type ToWorker, type WorkerSetup } from './job.js';

/** For each role, so that an agent's loop cannot turn the owner away. */
const MAX_WAITING = 24;
const IDLE_MS = 15_000;

interface Asker {
  access: { role: string };
  signal: AbortSignal;
  progress(progress: Progress): void;
}

interface Ticket {
  job: Job;
  asker: Asker;
  resolve(result: unknown): void;
  reject(error: OctError): void;
}

export class Searcher {
  readonly #setup: WorkerSetup;
  readonly #secrets: () => string[];
  readonly #idleMs: number;
  readonly #waiting: Ticket[] = [];
  #running?: Ticket;
  #worker?: Worker;
  #secretsSent?: string[];
  #idle?: NodeJS.Timeout;

  /** `secrets` gives the same array for as long as they stay the same. */
  constructor(folders: Omit<WorkerSetup, 'cancelled'>, secrets: () => string[], idleMs = IDLE_MS) {
    this.#setup = { ...folders, cancelled: new Int32Array(new SharedArrayBuffer(4)) };
    this.#secrets = secrets;
    this.#idleMs = idleMs;
  }

  async run<Name extends keyof Actions>(job: Job & { action: Name }, asker: Asker): Promise<Actions[Name]['result']> {
    if (asker.signal.aborted) throw cancellation();
    if (this.#waiting.filter((other) => other.asker.access.role === asker.access.role).length >= MAX_WAITING)
      throw new OctError('busy', 'Recall is busy with other searches; try again.');
    let ticket: Ticket;
    const cancel = (): void => this.#cancel(ticket);
    asker.signal.addEventListener('abort', cancel);
    try {
      return await new Promise((resolve, reject) => {
        ticket = { job, asker, resolve: resolve as Ticket['resolve'], reject };
        this.#waiting.push(ticket);
        this.#next();
      });
    } finally {
      asker.signal.removeEventListener('abort', cancel);
    }
  }

  #cancel(ticket: Ticket): void {
    if (ticket === this.#running) Atomics.store(this.#setup.cancelled, 0, 1);
    const at = this.#waiting.indexOf(ticket);
    if (at >= 0) this.#waiting.splice(at, 1);
    ticket.reject(cancellation());
  }

  #next(): void {
    if (this.#running) return;
    clearTimeout(this.#idle);
    this.#running = this.#waiting.shift();
    if (!this.#running) {
      this.#worker?.unref();
      this.#idle = setTimeout(() => this.#retire(), this.#idleMs).unref();
      return;
    }
    (this.#worker ??= this.#start()).ref();
    const secrets = this.#secrets();
    if (secrets !== this.#secretsSent) this.#post({ secrets: (this.#secretsSent = secrets) });
    Atomics.store(this.#setup.cancelled, 0, 0);
    this.#post({ job: this.#running.job });
  }

  #start(): Worker {
    const resourceLimits = { maxYoungGenerationSizeMb: NURSERY_MB };
    const worker = new Worker(launcherPath, { argv: ['recall-worker'], workerData: this.#setup, resourceLimits });
    this.#secretsSent = undefined;
    worker.on('message', (message: FromWorker) => worker === this.#worker && this.#receive(message));
    worker.on('error', (error) => {
      if (worker !== this.#worker) return;
      this.#worker = undefined;
      this.#receive({
        error: { code: 'failed', message: `The search broke off (${messageOf(error)}); try a narrower one.` },
      });
    });
    return worker;
  }

  #receive(message: FromWorker): void {
    const ticket = this.#running;
    if ('progress' in message) return ticket?.asker.progress(message.progress);
    this.#running = undefined;
    if ('error' in message) ticket?.reject(new OctError(message.error.code, message.error.message));
    // A secret that was stored meanwhile must not show.
    else if (ticket && this.#secrets() !== this.#secretsSent && !ticket.asker.signal.aborted)
      this.#waiting.unshift(ticket);
    else ticket?.resolve(message.result);
    this.#next();
  }

  #retire(): void {
    this.#post({ retire: true });
    this.#worker = undefined;
  }

  #post(message: ToWorker): void {
    this.#worker?.postMessage(message);
  }
}

function cancellation(): OctError {
  return new OctError('cancelled', 'The search was cancelled.');
}
