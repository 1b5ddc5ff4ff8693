import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Chat } from '../../lib/history/chat.js';
import { readOn } from '../../lib/history/hit-pages.js';
import type { Hit, ShowResult } from '../../lib/protocol/recall.js';
import { findMatches } from '../../lib/protocol/terms.js';
import { useRequest } from '../state/use-request.js';
import { attempt } from '../state/view.js';
import { CopyButton } from '../widgets/copy-button.js';
import { HitFacts, HitText } from './hit.js';

const NEIGHBOURS = 3;
/** How far into a long passage to read, unasked, for its first match. */
const SOUGHT_CHARACTERS = 400_000;

interface HitDetailProps {
  chat: Chat;
  session: string;
  id: string;
  query: string;
}

/** A hit in full between its neighbours. Opening a neighbour walks along the transcript. */
export function HitDetail({ chat, session, id: firstId, query }: HitDetailProps): VNode {
  const [id, setId] = useState(firstId);
  const fetchPage = (hitId: string, offset: number, signal?: AbortSignal): Promise<ShowResult> =>
    chat.request('recall.show', { session, id: hitId, context: 0, offset }, { signal });
  const { value, error, pending } = useRequest(
    async (signal) =>
      readOn(
        await chat.request('recall.show', { session, id, context: NEIGHBOURS }, { signal }),
        (offset) => fetchPage(id, offset, signal),
        ({ hit }) => id === firstId && query !== '' && matchLiesAhead(hit, query),
      ),
    [id],
  );
  const neighbour = (hit: Hit): VNode => (
    <button key={hit.id} class="hit neighbour" onClick={() => setId(hit.id)}>
      <HitFacts hit={hit} />
      <HitText hit={hit} query={query} />
    </button>
  );
  return (
    <div class="results hit-detail" aria-busy={pending}>
      {error && (
        <p class="tally problem" role="alert">
          {error}
        </p>
      )}
      {value?.before.map(neighbour)}
      {value && (
        <Passage key={value.hit.id} first={value} query={query} pageAt={(offset) => fetchPage(value.hit.id, offset)} />
      )}
      {value?.after.map(neighbour)}
    </div>
  );
}

function matchLiesAhead({ text }: Hit, query: string): boolean {
  return text.length < SOUGHT_CHARACTERS && findMatches(text, query).length === 0;
}

interface PassageProps {
  first: ShowResult;
  query: string;
  pageAt: (offset: number) => Promise<ShowResult>;
}

function Passage({ first, query, pageAt }: PassageProps): VNode {
  const [shown, setShown] = useState(first);
  const showOneMore = (): void => attempt(readOn(shown, pageAt, (soFar) => soFar === shown).then(setShown));
  const element = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const passage = element.current!;
    passage.focus({ preventScroll: true });
    (passage.querySelector('.hit-text mark') ?? passage.firstElementChild!).scrollIntoView({ block: 'center' });
  }, []);
  return (
    <article ref={element} class="hit opened" aria-label="The passage" tabIndex={-1}>
      <header>
        <HitFacts hit={shown.hit} />
        {shown.nextOffset === undefined && <CopyButton text={shown.hit.text} label="Copy the passage" />}
      </header>
      <HitText hit={shown.hit} query={query} />
      {shown.nextOffset !== undefined && (
        <button class="link" onClick={showOneMore}>
          Show more of it
        </button>
      )}
    </article>
  );
}
