import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { ChatClient } from '../../lib/chat/chat-client.js';
import { isBlank, MODE_WORDS, modeOf, type SearchForm } from '../../lib/chat/search-form.js';
import { closeRecall, type RecallRequest } from '../state/view.js';
import { Button } from '../widgets/button.js';
import { Icon, IconButton } from '../widgets/icon.js';
import { HitDetail } from './hit-detail.js';
import { Results } from './results.js';
import { Filters, Modes } from './search-controls.js';

interface RecallPanelProps {
  chat: ChatClient;
  session: string;
  request: RecallRequest;
}

const SHORTCUTS: [label: string, changes: Partial<SearchForm>][] = [
  ['This session on one page', { digest: true }],
  ['Everything I asked for', { kind: ['typed'] }],
  ['Commands that failed', { failed: true }],
  ['Summaries of compactions', { kind: ['summary'] }],
];

export function RecallPanel({ chat, session, request }: RecallPanelProps): VNode {
  const [form, setForm] = useState<SearchForm>({ text: '', ...request });
  const [repeat, setRepeat] = useState<object>(request);
  const [opened, setOpened] = useState<{ id: string; from: HTMLElement } | undefined>(undefined);
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    if (request.text !== undefined || request.compacted) setForm({ text: '', ...request });
    setOpened(undefined);
    setRepeat(request);
    requestAnimationFrame(() => field.current?.focus());
  }, [request]);

  const back = (): void => {
    setOpened(undefined);
    requestAnimationFrame(() => opened?.from.focus());
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== 'Escape' || !opened) return;
    event.preventDefault();
    back();
  };
  const onKeyInBox = (event: KeyboardEvent): void => {
    if (event.isComposing) return;
    if (event.key === 'Enter') setRepeat({});
    else if (event.key === 'ArrowDown') document.querySelector<HTMLElement>('.results button')?.focus();
  };

  return (
    <aside class="recall" aria-label="Recall" onKeyDown={onKeyDown}>
      <div class="bar">
        {opened && <IconButton icon="back" label="Back to the results" onClick={back} />}
        <h2>Recall</h2>
        <IconButton icon="close" label="Close recall" onClick={closeRecall} />
      </div>
      <div class="recall-body">
        <div class="recall-view" inert={opened !== undefined}>
          <div class="search" role="search">
            <label class="search-box">
              <Icon name="search" />
              <input
                ref={field}
                type="search"
                aria-label="Search the conversation"
                placeholder={MODE_WORDS[modeOf(form)].placeholder}
                value={form.text}
                autocapitalize="off"
                spellcheck={false}
                onInput={(event) => setForm({ ...form, text: event.currentTarget.value, digest: false })}
                onKeyDown={onKeyInBox}
              />
            </label>
            <Modes form={form} onChange={setForm} />
            <Filters form={form} onChange={setForm} />
          </div>
          {isBlank(form) ? (
            <div class="empty">
              <h3>Nothing is forgotten</h3>
              <p>Search everything that the agent saw and did here, including what a compaction dropped.</p>
              {SHORTCUTS.map(([label, changes]) => (
                <Button class="link" label={label} onClick={() => setForm({ ...form, ...changes })} />
              ))}
            </div>
          ) : (
            <Results
              chat={chat}
              session={session}
              form={form}
              repeat={repeat}
              onRanked={() => setForm({ ...form, mode: 'ask' })}
              onOpen={(id, from) => setOpened({ id, from })}
            />
          )}
        </div>
        {opened && <HitDetail key={opened.id} chat={chat} session={session} id={opened.id} form={form} />}
      </div>
    </aside>
  );
}
