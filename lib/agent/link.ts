import { connect, type ConnectOptions } from '../client/connect.js';
import type { Channel } from '../protocol/channel.js';
import { OctError } from '../protocol/errors.js';
import type { Json } from '../protocol/json.js';
import { listLabels } from '../vendors/descriptors.js';

/** A daemon connection that may access one conversation only, and that conversation's id. */
export interface Link {
  channel: Channel;
  session: string;
}

/** Returns the connection for the conversation that a tool call comes from. */
export type Reach = (meta: Json) => Promise<Link>;

/** Connects as the session that owns `$OCT_KEY`, or else as the conversation that the agent names. */
export async function openLink(
  conversation: string | undefined,
  { start, url }: Pick<ConnectOptions, 'start' | 'url'>,
): Promise<Link> {
  if (process.env.OCT_KEY) {
    const { channel, ownSession } = await connect({ start, url });
    if (ownSession !== undefined) return { channel, session: ownSession };
    // The owner's key would give the agent access to every session.
    channel.close();
  }
  if (conversation === undefined) {
    throw new OctError(
      'forbidden',
      `Nothing says which conversation this is; run it from ${listLabels('or')}, or with a session's key in $OCT_KEY.`,
    );
  }
  return { channel: (await connect({ start, url, only: conversation })).channel, session: conversation };
}

/** Opens a connection for each conversation on first use, and again after the daemon has restarted. */
export function keepLinks(url: string | undefined): (conversation: string | undefined) => Promise<Link> {
  const links = new Map<string | undefined, Promise<Link>>();
  return (conversation) => {
    let link = links.get(conversation);
    if (!link) {
      links.set(conversation, (link = openLink(conversation, { start: true, url })));
      const forget = (): boolean => links.delete(conversation);
      link.then(({ channel }) => channel.closed).then(forget, forget);
    }
    return link;
  };
}
