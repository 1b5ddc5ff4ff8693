import { connect, type ConnectOptions } from '../client/connect.js';
import type { Channel } from '../protocol/channel.js';
import { OctError } from '../protocol/errors.js';
import type { Json } from '../protocol/json.js';
import { listLabels } from '../vendors/descriptors.js';

/** A daemon connection that may access one conversation only, and that conversation's id. */
export interface AgentConnection {
  channel: Channel;
  session: string;
}

/** Returns the connection for the conversation that a tool call comes from. */
export type ConnectionFor = (meta: Json) => Promise<AgentConnection>;

/** Connects as the session that owns `$OCT_KEY`, or else as the conversation that the agent names. */
export async function openConnection(
  conversation: string | undefined,
  { start, url }: Pick<ConnectOptions, 'start' | 'url'>,
): Promise<AgentConnection> {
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
export function cacheConnections(
  url: string | undefined,
): (conversation: string | undefined) => Promise<AgentConnection> {
  const connections = new Map<string | undefined, Promise<AgentConnection>>();
  return (conversation) => {
    let connection = connections.get(conversation);
    if (!connection) {
      connections.set(conversation, (connection = openConnection(conversation, { start: true, url })));
      const forget = (): boolean => connections.delete(conversation);
      connection.then(({ channel }) => channel.closed).then(forget, forget);
    }
    return connection;
  };
}
