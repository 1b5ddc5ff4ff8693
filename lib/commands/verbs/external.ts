import { hasCode, OctError, type ExitCode } from '../../protocol/errors.js';
import { runAttached } from '../attached.js';

/** Runs `oct-VERB` from PATH. */
export async function runExternalVerb(verb: string, args: string[]): Promise<ExitCode> {
  const unknown = new OctError('invalid', `There is no verb "${verb}"; "oct help" lists them.`);
  if (!/^\w[\w.-]*$/.test(verb)) throw unknown;
  try {
    return await runAttached(`oct-${verb}`, args);
  } catch (error) {
    // A missing program gives EACCES instead of ENOENT if a folder on PATH is unreadable.
    throw hasCode(error, 'ENOENT', 'EACCES') ? unknown : error;
  }
}
