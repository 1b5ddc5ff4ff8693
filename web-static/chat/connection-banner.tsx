import type { VNode } from 'preact';
import type { ChatClient } from '../../lib/chat/chat-client.js';
import type { ConnectionStatus } from '../../lib/chat/reconnecting-channel.js';
import { Button } from '../widgets/button.js';

export function ConnectionBanner({ chat, connection }: { chat: ChatClient; connection: ConnectionStatus }): VNode {
  return (
    <div role="status">
      {connection.state === 'offline' && (
        <div class="banner">
          <p>
            <strong>Offline.</strong> This may be out of date. What you send is kept until the daemon is back.
          </p>
          <Button class="link" label="Try now" onClick={() => chat.reconnect()} />
        </div>
      )}
    </div>
  );
}
