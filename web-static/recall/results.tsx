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
  return (
    <div class="results" aria-busy={pending}>
      {pending && progress && (
        <progress aria-label="Reading the transcript" value={progress.done} max={progress.total} />
      )}
      <p class={error ? 'tally problem' : 'tally'} role="status">
        {error ?? (value ? tallyOf(value.first) : 'Searching…')}
      </p>
      {value && <Page key={value} chat={chat} search={value.search} result={value.first} onOpen={onOpen} />}
    </div>
  );
}

function Page({ result, ...shared }: ResultsProps & { result: SearchResult }): VNode {
  const { chat, search, onOpen } = shared;
  const [next, setNext] = useState<SearchResult | undefined>(undefined);
  const fetchNext = (): void =>
    attempt(chat.request('recall.search', { ...search, ...PAGE, before: result.next }).then(setNext));
  return (
    <>
      {result.results.map((hit) => (
        <button key={hit.id} class="hit" onClick={(event) => onOpen(hit, event.currentTarget)}>
          <HitFacts hit={hit} />
          <HitText hit={hit} query={search.q ?? ''} />
        </button>
      ))}
      {next && <Page {...shared} result={next} />}
      {!next && result.next !== undefined && (
        <button class="button" onClick={fetchNext}>
          Older results
        </button>
      )}
    </>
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
