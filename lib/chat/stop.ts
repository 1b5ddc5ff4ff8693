import type { Params } from '../protocol/methods.js';
import type { ChatClient } from './chat-client.js';
import type { CommandOutcome } from './command-outcome.js';
import { typedText } from './entry-view.js';

/** Stops what is running. Steers that the agent has not read come back as text for the composer. */
export async function stop(
  chat: ChatClient,
  session: string,
  what: Omit<Params<'session.stop'>, 'session'> = {},
): Promise<CommandOutcome> {
  const { stopped, withdrawn } = await chat.request('session.stop', { session, ...what });
  if (withdrawn.length > 0) return { withdrawn: withdrawn.map(typedText).join('\n\n') };
  return stopped ? {} : { notice: 'Nothing is running.' };
}
