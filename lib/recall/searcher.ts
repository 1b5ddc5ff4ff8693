// The daemon's handle on the search thread, which starts with the first search and ends, with all its memory, when
// there has been none for a long time.
import { Worker } from 'node:worker_threads';
import { launcherPath } from '../config/installation.js';
import { messageOf, OctError } from '../protocol/errors.js';
import type { Progress } from '../protocol/frames.js';
import { settleAfresh } from '../runtime/settle.js';
import type { Actions, FromWorker, Job, ToWorker, WorkerSetup } from './job.js';
import type { SearchScope } from './scope.js';

/** For each role, so that an agent's loop cannot turn the owner away. */
export const MAX_SEARCHES = 256;
/** The memory is back before half an hour has passed. */
const IDLE_MS = 29 * 60_000;
/** Room for parsed records to die young. */
const YOUNG_GENERATION_MB = 12;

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
  readonly #folders: Omit<WorkerSetup, 'secrets'>;
  readonly #secrets: () => string[];
  readonly #idleMs: number;
  readonly #tickets = new Map<number, Ticket>();
  #lastId = 0;
  #thread?: { worker: Worker; secrets: string[] };
  #idle?: NodeJS.Timeout;

  /** `secrets` gives the same array for as long as they stay the same. */
  constructor(folders: Omit<WorkerSetup, 'secrets'>, secrets: () => string[], idleMs = IDLE_MS) {
    this.#folders = folders;
    this.#secrets = secrets;
    this.#idleMs = idleMs;
  }

  async run<Name extends keyof Actions>(job: Job & { action: Name }, asker: Asker): Promise<Actions[Name]['result']> {
    if (asker.signal.aborted) throw cancellation();
    const others = [...this.#tickets.values()].filter((other) => other.asker.access.role === asker.access.role);
    if (others.length >= MAX_SEARCHES) throw new OctError('busy', 'Recall is busy with other searches; try again.');
    const id = ++this.#lastId;
    const cancel = (): void => {
      this.#thread?.worker.postMessage({ cancel: id } satisfies ToWorker);
      this.#take(id)?.reject(cancellation());
    };
    asker.signal.addEventListener('abort', cancel);
    try {
      return await new Promise((resolve, reject) => {
        this.#tickets.set(id, { job, asker, resolve: resolve as Ticket['resolve'], reject });
        if (this.#thread?.secrets === this.#secrets()) this.#send(id, job);
        else this.#restart();
      });
    } finally {
      asker.signal.removeEventListener('abort', cancel);
    }
  }

  /** Indexes these conversations ahead of a search that is expected, as after a compaction. */
  prepare(scope: SearchScope): void {
    const asker = { access: { role: 'daemon' }, signal: new AbortController().signal, progress() {} };
    // Whatever goes wrong here, the search meets again and reports.
    this.run({ action: 'prepare', request: undefined, scope }, asker).catch(() => {});
  }

  /** A thread knows one set of secrets. The searches that the last one had not answered begin again. */
  #restart(): void {
    this.#stop();
    const secrets = this.#secrets();
    const worker = new Worker(launcherPath, {
      argv: ['recall-worker'],
      workerData: { ...this.#folders, secrets } satisfies WorkerSetup,
      resourceLimits: { maxYoungGenerationSizeMb: YOUNG_GENERATION_MB },
    });
    worker.on('message', (message: FromWorker) => worker === this.#thread?.worker && this.#receive(message));
    worker.on('error', (error) => {
      if (worker !== this.#thread?.worker) return;
      this.#thread = undefined;
      const message = `The search broke off (${messageOf(error)}); try a narrower one.`;
      for (const id of this.#tickets.keys()) this.#take(id)?.reject(new OctError('failed', message));
    });
    this.#thread = { worker, secrets };
    for (const [id, { job }] of this.#tickets) this.#send(id, job);
  }

  #send(id: number, job: Job): void {
    const { worker } = this.#thread!;
    clearTimeout(this.#idle);
    worker.ref();
    worker.postMessage({ id, job } satisfies ToWorker);
  }

  #receive(message: FromWorker): void {
    if (!this.#tickets.has(message.id)) return;
    // A secret that was stored meanwhile must not show.
    if (this.#thread!.secrets !== this.#secrets()) this.#restart();
    else if ('progress' in message) this.#tickets.get(message.id)!.asker.progress(message.progress);
    else if ('error' in message)
      this.#take(message.id)!.reject(new OctError(message.error.code, message.error.message));
    else this.#take(message.id)!.resolve(message.result);
  }

  #take(id: number): Ticket | undefined {
    const ticket = this.#tickets.get(id);
    if (this.#tickets.delete(id) && this.#tickets.size === 0) {
      this.#thread?.worker.unref();
      this.#idle = setTimeout(() => this.#stop(), this.#idleMs).unref();
    }
    return ticket;
  }

  #stop(): void {
    void this.#thread?.worker.terminate().then(settleAfresh);
    this.#thread = undefined;
  }
}

function cancellation(): OctError {
  return new OctError('cancelled', 'The search was cancelled.');
}
