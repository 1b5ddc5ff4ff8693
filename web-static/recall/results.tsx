import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { Chat } from '../../lib/history/chat.js';
import type { Progress } from '../../lib/protocol/frames.js';
import type { Hit, SearchRequest, SearchResult } from '../../lib/protocol/recall.js';
import { useRequest } from '../state/use-request.js';
import { attempt } from '../state/view.js';
import { HitFacts, HitText } from './hit.js';

const TYPING_PAUSE_MS = 120;
const PAGE = { limit: 20, maxChars: 320, brief: true };

interface ResultsProps {
  chat: Chat;
  search: SearchRequest;
  onOpen: (hit: Hit, from: HTMLElement) => void;
}

export function Results({ chat, search, onOpen }: ResultsProps): VNode {
  const [progress, setProgress] = useState<Progress | undefined>(undefined);
  const lastQuery = useRef(search.q);
  const { value, error, pending } = useRequest(
    async (signal) => {
      setProgress(undefined);
      const typing = search.q !== lastQuery.current;
      lastQuery.current = search.q;
      if (typing) await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MS));
      signal.throwIfAborted();
      const first = await chat.request('recall.search', { ...search, ...PAGE }, { signal, onProgress: setProgress });
      return { search, first };
    },
    [JSON.stringify(search), chat.state.connection.state],
  );
  const [grown, setGrown] = useState<{ first: SearchResult; all: SearchResult } | undefined>(undefined);
  const shown = grown && grown.first === value?.first ? grown.all : value?.first;
  const fetchOlder = async ({ first, search }: NonNullable<typeof value>, held: SearchResult): Promise<void> => {
    const page = await chat.request('recall.search', { ...search, ...PAGE, before: held.next });
    setGrown({ first, all: { ...page, results: [...held.results, ...page.results] } });
  };
  return (
    <div class="results" aria-busy={pending}>
      {pending && progress && (
        <progress aria-label="Reading the transcript" value={progress.done} max={progress.total} />
      )}
      <p class={error ? 'tally problem' : 'tally'} role="status">
        {error ?? (shown ? tallyOf(shown) : 'Searching…')}
      </p>
      {shown?.results.map((hit) => (
        <button key={hit.id} class="hit" onClick={(event) => onOpen(hit, event.currentTarget)}>
          <HitFacts hit={hit} />
          <HitText hit={hit} query={value?.search.q ?? ''} />
        </button>
      ))}
      {value && shown?.next !== undefined && (
        <button class="button" onClick={() => attempt(fetchOlder(value, shown))}>
          Older results
        </button>
      )}
    </div>
  );
}

function tallyOf({ results: { length }, next, notice, transcriptFound }: SearchResult): string {
  if (!transcriptFound) return notice ?? '';
  const count =
    next === undefined
      ? `${length} ${length === 1 ? 'result' : 'results, newest first'}`
      : `More than ${length} results, newest first`;
  const tally = length === 0 ? 'Nothing matches. Every word must be in the same passage' : count;
  return notice ? `${tally}. ${notice}` : tally;
}
