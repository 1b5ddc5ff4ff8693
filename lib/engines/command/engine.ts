import { UNREPORTED_USAGE, type Role } from '../../protocol/events.js';
import { LIMITS } from '../../protocol/limits.js';
import type { Input } from '../engine.js';
import { startChild } from '../process/child.js';
import { statelessEngine } from '../stateless.js';

const SPEAKERS: Record<Role, string> = { user: 'User', assistant: 'Assistant', system: 'System' };

/** Any program: the prompt on stdin, and all of stdout is the answer once it exits. */
export const commandEngine = statelessEngine(async (launch, input, emit, signal) => {
  const env = { ...launch.env, ...(launch.model && { OCT_MODEL: launch.model }) };
  const child = startChild({ ...launch, env }, launch.config.args ?? [], emit, { oneTurn: true });
  const kill = (): void => child.kill();
  const chunks: Buffer[] = [];
  let bytes = 0;
  child.stdout.on('data', (chunk: Buffer) => {
    bytes += chunk.length;
    if (bytes > LIMITS.messageBytes) kill();
    else chunks.push(chunk);
  });
  signal.addEventListener('abort', kill);
  child.stdin.end(prompt(launch.instructions, input));

  const fault = await child.ended;
  signal.removeEventListener('abort', kill);
  if (bytes > LIMITS.messageBytes) {
    throw new Error(`${launch.executable} printed more than the ${LIMITS.messageBytes / 2 ** 20} MiB of an answer.`);
  }
  if (fault) throw new Error(fault);
  return { text: new TextDecoder().decode(Buffer.concat(chunks)).trimEnd(), usage: UNREPORTED_USAGE };
});

/** A first message goes as it is, so that a plain filter works. */
function prompt(instructions: string, { text, earlier = [] }: Input): string {
  const history = earlier.map((message) => `${SPEAKERS[message.role]}: ${message.text}`);
  return [instructions, ...history, history.length > 0 ? `${SPEAKERS.user}: ${text}` : text]
    .filter(Boolean)
    .join('\n\n');
}
