import type { VNode } from 'preact';
import type { Chat } from '../../lib/chat/chat-client.js';
import type { Connection } from '../../lib/chat/link.js';

export function ConnectionBanner({ chat, connection }: { chat: Chat; connection: Connection }): VNode {
  return (
    <div role="status">
      {connection.state === 'offline' && (
        <div class="banner">
          <p>
            <strong>Offline.</strong> This may be out of date. What you send is kept until the daemon is back.
          </p>
          <button class="link" onClick={() => chat.reconnect()}>
            Try now
          </button>
        </div>
      )}
    </div>
  );
}
