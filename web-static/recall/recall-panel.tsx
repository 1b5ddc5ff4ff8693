import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Chat } from '../../lib/history/chat.js';
import { LIMITS } from '../../lib/protocol/limits.js';
import { PASSAGE_KINDS, type Hit, type PassageKind } from '../../lib/protocol/recall.js';
import { closeRecall, type RecallRequest } from '../state/view.js';
import { Icon, IconButton } from '../widgets/icon.js';
import { HitDetail } from './hit-detail.js';
import { KIND_WORDS } from './hit.js';
import { Results } from './results.js';

interface RecallPanelProps {
  chat: Chat;
  session: string;
  request: RecallRequest;
}

const SHORTCUTS: { label: string; kind?: PassageKind[]; failed?: true }[] = [
  { label: 'Everything I asked for', kind: ['typed'] },
  { label: 'Commands that failed', failed: true },
  { label: 'Summaries of compactions', kind: ['summary'] },
];

export function RecallPanel({ chat, session, request }: RecallPanelProps): VNode {
  const [query, setQuery] = useState(request.query ?? '');
  const [filters, setFilters] = useState<{ kind?: PassageKind[]; failed?: true; compacted?: true }>({});
  const [opened, setOpened] = useState<{ hit: Hit; from: HTMLElement } | undefined>(undefined);
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    if (request.query !== undefined) setQuery(request.query);
    setOpened(undefined);
    requestAnimationFrame(() => field.current?.focus());
  }, [request]);

  const toggleKind = (toggled: PassageKind): void => {
    const kind = PASSAGE_KINDS.filter((each) => (filters.kind ?? []).includes(each) !== (each === toggled));
    setFilters({ ...filters, kind: kind.length > 0 ? kind : undefined });
  };
  const toggle = (flag: 'failed' | 'compacted'): void =>
    setFilters({ ...filters, [flag]: !filters[flag] || undefined });
  const back = (): void => {
    setOpened(undefined);
    requestAnimationFrame(() => opened?.from.focus());
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== 'Escape' || !opened) return;
    event.preventDefault();
    back();
  };

  const q = query.trim();
  const search = { session, q: q || undefined, ...filters };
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
                placeholder="An error, a file name, “a phrase”"
                value={query}
                maxLength={LIMITS.queryCharacters}
                autocapitalize="off"
                spellcheck={false}
                onInput={(event) => setQuery(event.currentTarget.value)}
              />
            </label>
            <div class="chips" role="group" aria-label="Filters">
              {PASSAGE_KINDS.map((kind) => (
                <Chip
                  label={KIND_WORDS[kind]}
                  pressed={filters.kind?.includes(kind)}
                  onClick={() => toggleKind(kind)}
                />
              ))}
              <Chip label="Failed" pressed={filters.failed} onClick={() => toggle('failed')} />
              <Chip label="Compacted away" pressed={filters.compacted} onClick={() => toggle('compacted')} />
            </div>
          </div>
          {q || Object.values(filters).some(Boolean) ? (
            <Results chat={chat} search={search} onOpen={(hit, from) => setOpened({ hit, from })} />
          ) : (
            <div class="empty">
              <h3>Nothing is forgotten</h3>
              <p>Search all that the agent saw and did here, with what a compaction dropped.</p>
              {SHORTCUTS.map(({ label, ...shortcut }) => (
                <button class="link" onClick={() => setFilters(shortcut)}>
                  {label}
                </button>
              ))}
            </div>
          )}
        </div>
        {opened && <HitDetail key={opened.hit.id} chat={chat} session={session} id={opened.hit.id} query={q} />}
      </div>
    </aside>
  );
}

function Chip({ label, pressed = false, onClick }: { label: string; pressed?: boolean; onClick: () => void }): VNode {
  return (
    <button class="chip" aria-pressed={pressed} onClick={onClick}>
      {label}
    </button>
  );
}
