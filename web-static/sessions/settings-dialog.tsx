import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { openSession } from '../../lib/history/chat-state.js';
import type { Chat } from '../../lib/history/chat.js';
import { LIMITS } from '../../lib/protocol/limits.js';
import { PERMISSIONS, type Permissions, type Session } from '../../lib/protocol/sessions.js';
import { useRequest } from '../state/use-request.js';
import { FormDialog } from '../widgets/dialog.js';
import { enterSession } from './enter-session.js';

export const PERMISSION_WORDS: Record<Permissions, { name: string; meaning: string }> = {
  'read-only': { name: 'Read only', meaning: 'Looks, and changes nothing' },
  ask: { name: 'Asks first', meaning: 'Asks before it edits or runs' },
  edits: { name: 'Edits freely', meaning: 'Edits files, asks for the rest' },
  full: { name: 'Full access', meaning: 'Does anything, unasked' },
};

export function NewSessionDialog({ chat }: { chat: Chat }): VNode {
  const create = async (fields: Record<string, string>): Promise<void> => {
    enterSession(chat, await chat.request('session.create', changedFields(fields, {})));
  };
  return (
    <FormDialog title="New session" action="Create" onSubmit={create}>
      <SettingsFields chat={chat} />
    </FormDialog>
  );
}

export function SettingsDialog({ chat, session }: { chat: Chat; session: Session }): VNode {
  const save = (fields: Record<string, string>): Promise<unknown> => {
    const { cwd, name, engine, model, permissions } = session;
    const changes = changedFields(fields, { cwd, name, engine, model, permissions });
    // What the form shows holds, whatever the daemon would do to the model on a change of engine.
    return chat.request('session.set', {
      session: session.id,
      ...changes,
      ...(changes.engine && { model: fields.model?.trim() }),
    });
  };
  return (
    <FormDialog title="Session settings" action="Save" onSubmit={save}>
      <SettingsFields chat={chat} session={session} />
      <p class="hint">A change applies from the next turn, and the conversation carries on.</p>
    </FormDialog>
  );
}

const LITERAL = { autocomplete: 'off', autocapitalize: 'off', spellcheck: false } as const;

function SettingsFields({ chat, session }: { chat: Chat; session?: Session }): VNode {
  const engines = useRequest(() => chat.request('engine.list', {}), []).value?.engines ?? [];
  const [{ engine, model }, choose] = useState({ engine: session?.engine, model: session?.model ?? '' });
  const names = new Set([...engines.map(({ name }) => name), ...(session ? [session.engine] : [])]);
  const directories = new Set(chat.state.sessions?.map(({ cwd }) => cwd));
  return (
    <>
      <label class="field">
        Directory
        <input
          name="cwd"
          list="directories"
          defaultValue={(session ?? openSession(chat.state))?.cwd}
          placeholder="~/path/to/project"
          required
          autofocus={!session}
          {...LITERAL}
        />
      </label>
      <datalist id="directories">
        {[...directories].map((directory) => (
          <option value={directory} />
        ))}
      </datalist>
      <label class="field">
        Name
        <input
          name="name"
          defaultValue={session?.name ?? ''}
          placeholder="Optional"
          maxLength={LIMITS.nameCharacters}
          {...LITERAL}
        />
      </label>
      <div class="pair">
        <label class="field">
          Engine
          <select
            name="engine"
            value={engine ?? engines.find((summary) => summary.default)?.name}
            onChange={({ currentTarget }) => choose({ engine: currentTarget.value, model: '' })}
          >
            {[...names].map((name) => (
              <option key={name} value={name}>
                {name}
              </option>
            ))}
          </select>
        </label>
        <label class="field">
          Model
          <input
            name="model"
            value={model}
            onInput={({ currentTarget }) => choose({ engine, model: currentTarget.value })}
            placeholder="Default"
            {...LITERAL}
          />
        </label>
      </div>
      <fieldset class="field">
        <legend>Permissions</legend>
        <div class="pair">
          {PERMISSIONS.map((level) => (
            <label class="option">
              <input
                type="radio"
                name="permissions"
                value={level}
                defaultChecked={level === (session?.permissions ?? 'ask')}
              />
              <span>{PERMISSION_WORDS[level].name}</span>
              <small>{PERMISSION_WORDS[level].meaning}</small>
            </label>
          ))}
        </div>
      </fieldset>
    </>
  );
}

function changedFields(fields: Record<string, string>, before: Record<string, string | null>): Record<string, string> {
  const entries = Object.entries(fields).map(([name, value]) => [name, value.trim()] as const);
  return Object.fromEntries(entries.filter(([name, value]) => value !== (before[name] ?? '')));
}
