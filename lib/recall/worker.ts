// The thread on which searches run, one at a time.
import { parentPort, workerData } from 'node:worker_threads';
import { thisBuild } from '../config/installation.js';
import { OctError, toErrorRecord } from '../protocol/errors.js';
import { Scrubber } from '../secrets/scrubber.js';
import { departures } from '../transcripts/catalog.js';
import { fallBackOn } from '../transcripts/side-files.js';
import { hireAssistant } from './assistant.js';
import { Library } from './index/library.js';
import type { FromWorker, Job, ToWorker, WorkerSetup } from './job.js';
import { search } from './search.js';
import { Shelves } from './shelves.js';
import { show } from './show.js';
import type { Watcher } from './walk.js';

const PROGRESS_INTERVAL_MS = 150;

const port = parentPort!;
const { directory, archive, cancelled } = workerData as WorkerSetup;
fallBackOn(archive);
const { version, compiled } = thisBuild();
const assistant = hireAssistant(archive);
const library = new Library({ directory, edition: `${version}+${compiled}`, assistant });
const shelves = new Shelves(library);
let scrubber = new Scrubber([]);
let swept = 0;

port.on('message', (message: ToWorker) => {
  if ('secrets' in message) scrubber = new Scrubber(message.secrets);
  else if ('job' in message) void run(message.job);
  else {
    library.sweep();
    library.verify();
    library.close();
    port.close();
  }
});

async function run(job: Job): Promise<void> {
  try {
    const shelf = await shelves.for(job.scope);
    const watcher = watch();
    post({
      result:
        job.action === 'search'
          ? search(shelf, job.request, scrubber, watcher)
          : show(shelf, job.request, scrubber, watcher),
    });
  } catch (error) {
    post({ error: toErrorRecord(error) });
  }
  assistant.dismiss();
  if (departures() !== swept) library.sweep();
  swept = departures();
}

function watch(): Watcher {
  let due = performance.now() + PROGRESS_INTERVAL_MS;
  return {
    check() {
      if (Atomics.load(cancelled, 0) !== 0) throw new OctError('cancelled', 'The search was cancelled.');
    },
    progress(progress) {
      if (performance.now() < due) return;
      due = performance.now() + PROGRESS_INTERVAL_MS;
      post({ progress });
    },
  };
}

function post(message: FromWorker): void {
  port.postMessage(message);
}
