import type { VNode } from 'preact';
import type { ChatClient } from '../../lib/chat/chat-client.js';
import { confirmRevoke } from '../../lib/chat/confirmations.js';
import { modelOf, titleOf } from '../../lib/chat/labels.js';
import { contextLevel, type Session } from '../../lib/protocol/sessions.js';
import { applyOutcome } from '../composer/apply-outcome.js';
import { folderName } from '../sessions/folder-name.js';
import { SessionMenu } from '../sessions/session-menu.js';
import { PERMISSION_WORDS, SettingsDialog } from '../sessions/settings-dialog.js';
import { UsageDialog } from '../sessions/usage-dialog.js';
import { attempt, closeRecall, drawerOpen, openRecall, recall, showDialog } from '../state/view.js';
import { Icon, IconButton } from '../widgets/icon.js';

export function Header({ chat, session }: { chat: ChatClient; session: Session | undefined }): VNode {
  return (
    <header class="bar">
      <IconButton class="drawer-button" icon="menu" label="Sessions" onClick={() => (drawerOpen.value = true)} />
      {session ? <SessionBar chat={chat} session={session} /> : <h1 class="spoken">oct</h1>}
    </header>
  );
}

function SessionBar({ chat, session }: { chat: ChatClient; session: Session }): VNode {
  const { id, cwd, engine, permissions, alwaysAllowed, contextPercent } = session;
  const level = PERMISSION_WORDS[permissions].name + (alwaysAllowed.length > 0 ? ', with exceptions' : '');
  return (
    <>
      <div class="heading">
        <h1>{titleOf(session)}</h1>
        <button
          title={`${cwd}\nChange the settings`}
          onClick={() => showDialog(<SettingsDialog chat={chat} session={session} />)}
        >
          {[folderName(cwd), engine, modelOf(session), level].filter(Boolean).join(' · ')}
        </button>
      </div>
      {alwaysAllowed.length > 0 && (
        <button
          class="button quiet always-allowed"
          aria-label={`${alwaysAllowed.length} always allowed`}
          title={alwaysAllowed.join('\n')}
          onClick={() => attempt(applyOutcome(id, confirmRevoke(chat, id)))}
        >
          <Icon name="shield" />
          {alwaysAllowed.length}
          <span class="roomy">always allowed</span>
        </button>
      )}
      {contextPercent !== null && (
        <Gauge
          percent={Math.round(contextPercent)}
          onClick={() => showDialog(<UsageDialog chat={chat} session={session} />)}
        />
      )}
      <button
        class="button quiet"
        aria-label="Recall"
        title="Search this conversation (Ctrl+K)"
        onClick={() => (recall.value ? closeRecall() : openRecall())}
      >
        <Icon name="search" />
        <span class="roomy">Recall</span>
      </button>
      <SessionMenu chat={chat} session={session} />
    </>
  );
}

function Gauge({ percent, onClick }: { percent: number; onClick: () => void }): VNode {
  const level = contextLevel(percent);
  const label = `Context ${percent}% full`;
  return (
    <button class="button quiet gauge" data-level={level} aria-label={label} title={label} onClick={onClick}>
      <svg viewBox="0 0 20 20" aria-hidden="true">
        <circle cx="10" cy="10" r="7.5" />
        <circle cx="10" cy="10" r="7.5" pathLength="100" stroke-dasharray={`${percent} 100`} />
      </svg>
      {percent}%
    </button>
  );
}
