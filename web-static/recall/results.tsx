import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { ChatClient } from '../../lib/chat/chat-client.js';
import { requestOf, type SearchForm } from '../../lib/chat/search-form.js';
import { describeResults, digestLines, shouldOfferRanked } from '../../lib/chat/search-results.js';
import type { Progress } from '../../lib/protocol/frames.js';
import { matchFinder } from '../../lib/protocol/highlight.js';
import type { SearchRequest, SearchResult } from '../../lib/protocol/recall.js';
import { refreshes } from '../state/chat.js';
import { useRequest } from '../state/use-request.js';
import { attempt } from '../state/view.js';
import { Button } from '../widgets/button.js';
import { HitFacts, HitSource, HitText } from './hit.js';

const TYPING_PAUSE_MS = 120;
const PAGE = { limit: 20, maxChars: 320 };

type OnOpen = (id: string, from: HTMLElement) => void;

interface ResultsProps {
  chat: ChatClient;
  session: string;
  form: SearchForm;
  /** The same search is run again whenever this changes. */
  repeat: unknown;
  onRanked: () => void;
  onOpen: OnOpen;
}

export function Results({ chat, session, form, repeat, onRanked, onOpen }: ResultsProps): VNode {
  const [progress, setProgress] = useState<Progress | undefined>(undefined);
  const search = requestOf(form, session);
  const searchKey = JSON.stringify(search);
  const lastText = useRef(form.text);
  const { value, error, pending } = useRequest(
    async (signal) => {
      setProgress(undefined);
      const typing = form.text !== lastText.current;
      lastText.current = form.text;
      if (typing) await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MS));
      signal.throwIfAborted();
      const request = pageOf(search);
      const first = await chat.request('recall.search', request, { signal, onProgress: setProgress });
      return { form, request, first, find: await matchFinder(request) };
    },
    [searchKey, repeat, refreshes.value, chat.state.connection.state === 'online'],
  );
  const list = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => list.current!.scrollTo(0, 0), [searchKey]);
  const [grown, setGrown] = useState<{ first: SearchResult; all: SearchResult } | undefined>(undefined);
  const shown = grown && grown.first === value?.first ? grown.all : value?.first;
  const fetchMore = async ({ first, request }: NonNullable<typeof value>, held: SearchResult): Promise<void> => {
    const page = await chat.request('recall.search', { ...request, before: held.next });
    setGrown({ first, all: { ...page, results: [...held.results, ...page.results] } });
  };
  return (
    <div ref={list} class="results" aria-busy={pending}>
      {pending && progress && (
        <progress aria-label="Reading the transcript" value={progress.done} max={progress.total} />
      )}
      <p class={error ? 'result-count problem' : 'result-count'} role="status">
        {error ?? (value && shown ? describeResults(value.form, shown) : 'Searching…')}
      </p>
      {value && shown && (
        <>
          {shouldOfferRanked(value.form, shown) && <Button label="Show the best matches" onClick={onRanked} />}
          {shown.digest !== undefined && <Digest digest={shown.digest} onOpen={onOpen} />}
          {shown.results.map((hit) => (
            <button key={hit.id} class="hit" onClick={(event) => onOpen(hit.id, event.currentTarget)}>
              <HitFacts hit={hit} />
              {value.request.all && <HitSource hit={hit} />}
              <HitText hit={hit} find={value.find} />
            </button>
          ))}
          {shown.next !== undefined && <Button label="More results" onClick={() => attempt(fetchMore(value, shown))} />}
        </>
      )}
    </div>
  );
}

/** A word or pattern search shows only matching lines. Other searches show an excerpt, and a digest is shown whole. */
function pageOf(search: SearchRequest): SearchRequest {
  return search.digest ? search : { ...search, ...PAGE, brief: (search.q ?? search.regex) !== undefined };
}

function Digest({ digest, onOpen }: { digest: string; onOpen: OnOpen }): VNode {
  return (
    <section class="digest" aria-label="Digest">
      {digestLines(digest).map(({ text, id }) =>
        id === undefined ? (
          <p>{text}</p>
        ) : (
          <button onClick={(event) => onOpen(id, event.currentTarget)}>{text.trim()}</button>
        ),
      )}
    </section>
  );
}
