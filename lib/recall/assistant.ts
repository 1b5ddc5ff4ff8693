// The search thread's handle on a second one that helps it to index.
import { MessageChannel, receiveMessageOnPort, Worker } from 'node:worker_threads';
import { launcherPath } from '../config/installation.js';
import type { Assistant, Delivery } from './index/builder.js';
import { type AssistantSetup, NURSERY_MB } from './job.js';

/** The thread starts with the first order. `dismiss` ends it, and frees its memory. */
export function hireAssistant(archive: string): Assistant & { dismiss(): void } {
  let channel: MessageChannel | undefined;
  const start = (): MessageChannel => {
    const started = new MessageChannel();
    const workerData: AssistantSetup = { port: started.port2, archive };
    const options = { argv: ['recall-assistant'], workerData, transferList: [started.port2] };
    // If it fails, its orders are built by the search thread.
    new Worker(launcherPath, { ...options, resourceLimits: { maxYoungGenerationSizeMb: NURSERY_MB / 2 } }).on(
      'error',
      () => {},
    );
    return started;
  };
  return {
    order: (order) => (channel ??= start()).port1.postMessage(order),
    collect: () => channel && (receiveMessageOnPort(channel.port1)?.message as Delivery | undefined),
    dismiss() {
      channel?.port1.close();
      channel = undefined;
    },
  };
}
