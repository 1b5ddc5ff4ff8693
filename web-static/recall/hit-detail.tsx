import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Chat } from '../../lib/history/chat.js';
import { LIMITS } from '../../lib/protocol/limits.js';
import type { Hit, ShowResult } from '../../lib/protocol/recall.js';
import { useRequest } from '../state/use-request.js';
import { attempt } from '../state/view.js';
import { CopyButton } from '../widgets/copy-button.js';
import { HitFacts, HitText } from './hit.js';

const NEIGHBOURS = 3;

interface HitDetailProps {
  chat: Chat;
  session: string;
  id: string;
  query: string;
}

/** A hit in full between its neighbours. Opening a neighbour walks along the transcript. */
export function HitDetail({ chat, session, id: firstId, query }: HitDetailProps): VNode {
  const [id, setId] = useState(firstId);
  const show = (page: { context: number; offset?: number }, signal?: AbortSignal): Promise<ShowResult> =>
    chat.request('recall.show', { session, id, maxChars: LIMITS.hitCharacters, ...page }, { signal });
  const { value, error, pending } = useRequest((signal) => show({ context: NEIGHBOURS }, signal), [id]);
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
        <Passage key={value.hit.id} first={value} query={query} fetchFrom={(offset) => show({ context: 0, offset })} />
      )}
      {value?.after.map(neighbour)}
    </div>
  );
}

interface PassageProps {
  first: ShowResult;
  query: string;
  fetchFrom: (offset: number) => Promise<ShowResult>;
}

function Passage({ first, query, fetchFrom }: PassageProps): VNode {
  const [{ hit, nextOffset }, setShown] = useState(first);
  const element = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const passage = element.current!;
    passage.focus({ preventScroll: true });
    (passage.querySelector('.hit-text mark') ?? passage.firstElementChild!).scrollIntoView({ block: 'center' });
  }, []);
  const extend = async (offset: number): Promise<void> => {
    const page = await fetchFrom(offset);
    setShown({ ...page, hit: { ...hit, text: hit.text + page.hit.text } });
  };
  return (
    <article ref={element} class="hit opened" aria-label="The passage" tabIndex={-1}>
      <header>
        <HitFacts hit={hit} />
        <CopyButton text={hit.text} label="Copy the passage" />
      </header>
      <HitText hit={hit} query={query} />
      {nextOffset !== undefined && (
        <button class="link" onClick={() => attempt(extend(nextOffset))}>
          Show more of it
        </button>
      )}
    </article>
  );
}
