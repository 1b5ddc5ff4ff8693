import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Chat } from '../../lib/history/chat.js';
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
  const extended = async (shown: ShowResult, signal?: AbortSignal): Promise<ShowResult> => {
    const rest = { session, id: shown.hit.id, context: 0, offset: shown.nextOffset };
    const { hit, nextOffset } = await chat.request('recall.show', rest, { signal });
    return { ...shown, nextOffset, hit: { ...hit, text: shown.hit.text + hit.text } };
  };
  const { value, error, pending } = useRequest(
    async (signal) => {
      let shown = await chat.request('recall.show', { session, id, context: NEIGHBOURS }, { signal });
      while (id === firstId && query && matchLiesAhead(shown, query)) shown = await extended(shown, signal);
      return shown;
    },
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
      {value && <Passage key={value.hit.id} first={value} query={query} extended={extended} />}
      {value?.after.map(neighbour)}
    </div>
  );
}

function matchLiesAhead({ hit, nextOffset }: ShowResult, query: string): boolean {
  return nextOffset !== undefined && nextOffset < SOUGHT_CHARACTERS && findMatches(hit.text, query).length === 0;
}

interface PassageProps {
  first: ShowResult;
  query: string;
  extended: (shown: ShowResult) => Promise<ShowResult>;
}

function Passage({ first, query, extended }: PassageProps): VNode {
  const [shown, setShown] = useState(first);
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
        <button class="link" onClick={() => attempt(extended(shown).then(setShown))}>
          Show more of it
        </button>
      )}
    </article>
  );
}
