import { connect, type ConnectOptions } from '../client/connect.js';
import type { Channel } from '../protocol/channel.js';
import { OctError } from '../protocol/errors.js';
import type { Json } from '../protocol/json.js';
import { listLabels } from '../vendors/descriptors.js';

/** A connection with the rights of one conversation, and the name by which the daemon knows that. */
export interface Link {
  channel: Channel;
  session: string;
}

/** Gives the link for the conversation that a call comes from. */
export type Reach = (meta: Json) => Promise<Link>;

/** The conversation is the key's, or else the one that the vendor names. It is never chosen by directory. */
export async function openLink(
  conversation: string | undefined,
  { start, url }: Pick<ConnectOptions, 'start' | 'url'>,
): Promise<Link> {
  if (process.env.OCT_KEY) {
    const { channel, ownSession } = await connect({ start, url });
    if (ownSession !== undefined) return { channel, session: ownSession };
    // The owner's key is more than an agent may use.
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

/** Opens a link for each conversation on first use, and again after the daemon has restarted. */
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
