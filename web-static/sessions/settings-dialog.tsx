import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { openSession } from '../../lib/chat/chat-state.js';
import type { ChatClient } from '../../lib/chat/chat-client.js';
import { LIMITS } from '../../lib/protocol/limits.js';
import { PERMISSIONS, type Permissions, type Session } from '../../lib/protocol/sessions.js';
import { chatState } from '../state/chat.js';
import { useRequest } from '../state/use-request.js';
import { FormDialog } from '../widgets/dialog.js';
import { enterSession } from './enter-session.js';

export const PERMISSION_WORDS: Record<Permissions, { name: string; meaning: string }> = {
  'read-only': { name: 'Read only', meaning: 'Looks, and changes nothing' },
  ask: { name: 'Asks first', meaning: 'Asks before it edits or runs' },
  edits: { name: 'Edits freely', meaning: 'Edits files, asks for the rest' },
  full: { name: 'Full access', meaning: 'Does anything, unasked' },
};

export function NewSessionDialog({ chat }: { chat: ChatClient }): VNode {
  const create = async (fields: Record<string, string>): Promise<void> => {
    enterSession(await chat.request('session.create', changedFields(fields, {})));
  };
  return (
    <FormDialog title="New session" action="Create" onSubmit={create}>
      <SettingsFields chat={chat} />
    </FormDialog>
  );
}

export function SettingsDialog({ chat, session }: { chat: ChatClient; session: Session }): VNode {
  const latest = chatState.value?.sessions?.find(({ id }) => id === session.id) ?? session;
  const changedElsewhere = Object.entries(changedFields(fieldsOf(latest), fieldsOf(session)));
  const [saving, setSaving] = useState(false);
  const save = async (fields: Record<string, string>): Promise<void> => {
    // The form is compared with the session as it is now, which another client may have changed.
    const changes = changedFields(fields, fieldsOf(await chat.request('session.get', { session: session.id })));
    // The model is sent with a new engine, since the daemon would otherwise reset it.
    const model = changes.engine && { model: fields.model?.trim() };
    setSaving(true);
    await chat.request('session.set', { session: session.id, ...changes, ...model }).finally(() => setSaving(false));
  };
  return (
    <FormDialog title="Session settings" action="Save" onSubmit={save}>
      <SettingsFields chat={chat} session={session} />
      <p class="hint">A change applies from the next turn, and the conversation carries on.</p>
      {changedElsewhere.length > 0 && !saving && (
        <p class="caution" role="alert">
          Changed elsewhere since you opened this: {changedElsewhere.map(describeField).join(', ')}. Save replaces that
          with what this form shows.
        </p>
      )}
    </FormDialog>
  );
}

const LITERAL = { autocomplete: 'off', autocapitalize: 'off', spellcheck: false } as const;

function SettingsFields({ chat, session }: { chat: ChatClient; session?: Session }): VNode {
  const engines = useRequest(() => chat.request('engine.list', {}), []).value?.engines ?? [];
  const [chosen, setChosen] = useState(session?.engine);
  const engine = chosen ?? engines.find((summary) => summary.default)?.name ?? '';
  // Each engine keeps its own model, so that choosing another engine and coming back loses nothing.
  const [models, setModels] = useState<Record<string, string>>({ [engine]: session?.model ?? '' });
  const directory = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    const { length } = directory.current!.value;
    directory.current!.setSelectionRange(length, length);
  }, []);
  const [recall, setRecall] = useState<string>(session?.recall ?? 'session');
  const names = new Set([...engines.map(({ name }) => name), ...(session ? [session.engine] : [])]);
  const defaultModel = session?.model === null && engine === session.engine ? session.runningModel : null;
  const directories = new Set(chat.state.sessions?.map(({ cwd }) => cwd));
  return (
    <>
      <label class="field">
        Directory
        <input
          ref={directory}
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
          <select name="engine" value={engine} onChange={({ currentTarget }) => setChosen(currentTarget.value)}>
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
            value={models[engine] ?? ''}
            onInput={({ currentTarget }) => setModels({ ...models, [engine]: currentTarget.value })}
            placeholder={defaultModel ? `Default (${defaultModel})` : 'Default'}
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
      <label class="field">
        The agent’s recall searches
        <select name="recall" value={recall} onChange={({ currentTarget }) => setRecall(currentTarget.value)}>
          <option value="session">This session only</option>
          <option value="project">Every conversation of this project</option>
        </select>
      </label>
    </>
  );
}

function fieldsOf({ cwd, name, engine, model, permissions, recall }: Session): Record<string, string> {
  return { cwd, name: name ?? '', engine, model: model ?? '', permissions, recall };
}

function describeField([name, value]: [string, string]): string {
  const shown = name === 'permissions' ? PERMISSION_WORDS[value as Permissions].name : value;
  return `${name === 'cwd' ? 'directory' : name} to “${shown}”`;
}

function changedFields(fields: Record<string, string>, before: Record<string, string>): Record<string, string> {
  const entries = Object.entries(fields).map(([name, value]) => [name, value.trim()] as const);
  return Object.fromEntries(entries.filter(([name, value]) => value !== (before[name] ?? '')));
}
