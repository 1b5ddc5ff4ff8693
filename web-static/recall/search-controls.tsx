import type { VNode } from 'preact';
import {
  KIND_WORDS,
  MODE_WORDS,
  modeOf,
  SEARCH_MODES,
  TEXT_FILTERS,
  withKindToggled,
  type SearchForm,
} from '../../lib/chat/search-form.js';
import { PASSAGE_KINDS } from '../../lib/protocol/recall.js';
import { Button } from '../widgets/button.js';
import { Icon } from '../widgets/icon.js';

interface ControlsProps {
  form: SearchForm;
  onChange: (form: SearchForm) => void;
}

const MORE_SWITCHES = [
  { field: 'oldest', name: 'Oldest first' },
  { field: 'all', name: 'All conversations' },
  { field: 'helpers', name: 'Helpers’ steps' },
] as const;

/** Until the user chooses a mode, the pressed button shows the one that was picked automatically. */
export function Modes({ form, onChange }: ControlsProps): VNode {
  return (
    <div class="modes" role="group" aria-label="How to search">
      {SEARCH_MODES.map((mode) => (
        <button
          aria-pressed={!form.digest && mode === modeOf(form)}
          title={MODE_WORDS[mode].placeholder}
          onClick={() => onChange({ ...form, mode, digest: false })}
        >
          {MODE_WORDS[mode].name}
        </button>
      ))}
      <button
        aria-pressed={form.digest === true}
        title="This session on one page"
        onClick={() => onChange({ ...form, digest: !form.digest })}
      >
        Digest
      </button>
    </div>
  );
}

export function Filters({ form, onChange }: ControlsProps): VNode {
  const switchFor = (field: 'failed' | 'compacted' | 'oldest' | 'all' | 'helpers', name: string): VNode => (
    <Chip label={name} pressed={form[field]} onClick={() => onChange({ ...form, [field]: !form[field] })} />
  );
  const moreOn = [...TEXT_FILTERS, ...MORE_SWITCHES].filter(({ field }) => form[field]).map(({ name }) => name);
  return (
    <>
      <div class="chips" role="group" aria-label="Filters">
        {PASSAGE_KINDS.map((kind) => (
          <Chip
            label={KIND_WORDS[kind]}
            pressed={form.kind?.includes(kind)}
            onClick={() => onChange(withKindToggled(form, kind))}
          />
        ))}
        {switchFor('failed', 'Failed')}
        {switchFor('compacted', 'Compacted away')}
      </div>
      <details class="more-filters">
        <summary>
          <Icon name="chevron" />
          More filters
          {moreOn.length > 0 && <strong>{moreOn.join(', ')}</strong>}
        </summary>
        <div class="pair">
          {TEXT_FILTERS.map(({ field, name, placeholder }) => (
            <label class="field">
              {name}
              <input
                value={form[field] ?? ''}
                placeholder={placeholder}
                autocapitalize="off"
                spellcheck={false}
                onInput={({ currentTarget }) => onChange({ ...form, [field]: currentTarget.value })}
              />
            </label>
          ))}
        </div>
        <div class="chips">{MORE_SWITCHES.map(({ field, name }) => switchFor(field, name))}</div>
      </details>
    </>
  );
}

function Chip({ label, pressed = false, onClick }: { label: string; pressed?: boolean; onClick: () => void }): VNode {
  return <Button class="chip" label={label} aria-pressed={pressed} onClick={onClick} />;
}
