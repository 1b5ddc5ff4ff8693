import type { VNode } from 'preact';
import type { ChatClient } from '../../lib/chat/chat-client.js';
import { confirmRevoke } from '../../lib/chat/confirmations.js';
import { modelOf, titleOf } from '../../lib/chat/labels.js';
import { contextLevel, type Session } from '../../lib/protocol/sessions.js';
import { applyOutcome } from '../composer/apply-outcome.js';
import { RecallButton } from '../recall/recall-button.js';
import { DrawerButton } from '../sessions/drawer-button.js';
import { folderName } from '../sessions/folder-name.js';
import { HandoffLinks } from '../sessions/handoff-links.js';
import { SessionMenu } from '../sessions/session-menu.js';
import { SettingsDialog } from '../sessions/settings-dialog.js';
import { PERMISSION_WORDS } from '../sessions/settings-form.js';
import { UsageDialog } from '../sessions/usage-dialog.js';
import { attempt, showDialog } from '../state/view.js';
import { Icon } from '../widgets/icon.js';

export function Header({ chat, session }: { chat: ChatClient; session: Session | undefined }): VNode {
  return (
    <>
      <header class="bar">
        <DrawerButton />
        {session ? <SessionBar chat={chat} session={session} /> : <h1 class="spoken">oct</h1>}
      </header>
      {session && <HandoffLinks />}
    </>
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
          {[folderName(cwd), engine, modelOf(session), session.effort, level].filter(Boolean).join(' · ')}
        </button>
      </div>
      {session.plan && <span class="plan-mode">Plan mode</span>}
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
          estimated={session.contextEstimated}
          onClick={() => showDialog(<UsageDialog chat={chat} session={session} />)}
        />
      )}
      <RecallButton />
      <SessionMenu chat={chat} session={session} />
    </>
  );
}

function Gauge({ percent, estimated, onClick }: { percent: number; estimated?: boolean; onClick: () => void }): VNode {
  const level = contextLevel(percent);
  const label = `Context ${estimated ? 'about ' : ''}${percent}% full`;
  return (
    <button class="button quiet gauge" data-level={level} aria-label={label} title={label} onClick={onClick}>
      <svg viewBox="0 0 20 20" aria-hidden="true">
        <circle cx="10" cy="10" r="7.5" />
        <circle cx="10" cy="10" r="7.5" pathLength="100" stroke-dasharray={`${percent} 100`} />
      </svg>
      {estimated && '~'}
      {percent}%
    </button>
  );
}
