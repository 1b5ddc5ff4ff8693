import { OctError } from '../../lib/protocol/errors.js';
import { postponeSettling } from '../settle.js';
import { agentMethods } from './agent.js';
import { attachmentMethods } from './attachments.js';
import { chatMethods } from './chat.js';
import { daemonMethods } from './daemon.js';
import { lifecycleMethods } from './lifecycle.js';
import type { Call, Method } from './method.js';
import { recallMethods } from './recall.js';
import { secretMethods } from './secrets.js';
import { sessionMethods } from './sessions.js';

/** Every method but `hello`, which belongs to a connection. */
export const METHODS = [
  ...daemonMethods,
  ...sessionMethods,
  ...lifecycleMethods,
  ...chatMethods,
  ...attachmentMethods,
  ...agentMethods,
  ...recallMethods,
  ...secretMethods,
];

const byName = new Map<string, Method>(METHODS.map((method) => [method.name, method]));

/** Every door ends here. */
export async function dispatch(name: string, params: unknown, call: Call): Promise<unknown> {
  const method = byName.get(name);
  if (!method) throw new OctError('invalid', `There is no method "${name}"; the daemon may be older than the client.`);
  if (call.daemon.stopping.signal.aborted) throw new OctError('no_daemon', 'The daemon is stopping; try again.');
  try {
    return await method.invoke(params, call);
  } catch (error) {
    if (!(error instanceof OctError))
      call.daemon.log(`${name}: ${error instanceof Error ? error.stack : String(error)}`);
    throw error;
  } finally {
    postponeSettling();
  }
}
