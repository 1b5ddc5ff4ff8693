import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { ChatClient } from '../../lib/chat/chat-client.js';
import { openHit, readMore, type HitAddress, type OpenedHit } from '../../lib/chat/hit-pages.js';
import { requestOf, scopeOf, textOf, type SearchForm } from '../../lib/chat/search-form.js';
import { bestLine } from '../../lib/chat/search-results.js';
import { matchFinder, type MatchFinder } from '../../lib/protocol/highlight.js';
import type { Hit } from '../../lib/protocol/recall.js';
import { refreshes } from '../state/chat.js';
import { useRequest } from '../state/use-request.js';
import { attempt } from '../state/view.js';
import { Button } from '../widgets/button.js';
import { CopyButton } from '../widgets/copy-button.js';
import { HitFacts, HitText, linesOf } from './hit.js';

interface HitDetailProps {
  chat: ChatClient;
  session: string;
  id: string;
  /** The search that found it. */
  form: SearchForm;
}

/** Shows a whole hit and the passages around it. Clicking one of those opens it in the same way. */
export function HitDetail({ chat, session, id: firstId, form }: HitDetailProps): VNode {
  const [{ id, query }, goTo] = useState<{ id: string; query?: string }>({ id: firstId, query: textOf(form) });
  const { value, error, pending } = useRequest(
    async (signal) => {
      const address = { ...scopeOf(form, session), id };
      const opened = await openHit(chat, address, query, signal);
      return {
        address,
        opened,
        find: await matchFinder(requestOf(form, session)),
        key: `${id} ${refreshes.value} ${query}`,
      };
    },
    [id, query, refreshes.value],
  );
  const neighbour = (hit: Hit): VNode => (
    <button key={hit.id} class="hit neighbour" onClick={() => goTo({ id: hit.id })}>
      <HitFacts hit={hit} />
      <HitText hit={hit} find={value!.find} />
    </button>
  );
  return (
    <div class="results hit-detail" aria-busy={pending}>
      {error && (
        <p class="result-count problem" role="alert">
          {error}
        </p>
      )}
      {value?.opened.before.map(neighbour)}
      {value && (
        <Passage
          key={value.key}
          chat={chat}
          address={value.address}
          first={value.opened}
          find={value.find}
          seeksAnswer={query !== undefined}
          onStart={() => goTo({ id })}
        />
      )}
      {value?.opened.after.map(neighbour)}
    </div>
  );
}

interface PassageProps {
  chat: ChatClient;
  address: HitAddress;
  first: OpenedHit;
  find: MatchFinder;
  /** Whether to scroll to the line with the most matches, instead of to the top of the passage. */
  seeksAnswer: boolean;
  onStart: () => void;
}

function Passage({ chat, address, first, find, seeksAnswer, onStart }: PassageProps): VNode {
  const [shown, setShown] = useState(first);
  const showOneMore = (): void => attempt(readMore(chat, address, shown, (soFar) => soFar === shown).then(setShown));
  const wholeText = async (): Promise<string> => {
    const start = shown.startsLater ? await openHit(chat, address, undefined) : shown;
    return (await readMore(chat, address, start, () => true)).hit.text;
  };
  const element = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const passage = element.current!;
    const line = passage.querySelector('.hit-text')!.children[seeksAnswer ? bestLine(linesOf(first.hit), find) : -1];
    passage.focus({ preventScroll: true });
    (line?.querySelector('mark') ?? passage.firstElementChild!).scrollIntoView({ block: 'center' });
  }, []);
  return (
    <article ref={element} class="hit opened" aria-label="The passage" tabIndex={-1}>
      <header>
        <HitFacts hit={shown.hit} />
        <CopyButton text={wholeText} label="Copy the passage" />
      </header>
      {shown.startsLater && <Button class="link" label="Show it from the start" onClick={onStart} />}
      <HitText hit={shown.hit} find={find} />
      {shown.nextOffset !== undefined && <Button class="link" label="Show more of it" onClick={showOneMore} />}
    </article>
  );
}
