import { KIND_WORDS, TEXT_FILTERS, withKindToggled, type SearchForm } from '../../chat/search-form.js';
import { PASSAGE_KINDS } from '../../protocol/recall.js';
import { Editor } from '../composer/editor.js';
import { applyReadline } from '../composer/readline-keys.js';
import { keyOf, type Input } from '../input/keys.js';
import type { Size } from '../terminal.js';
import { choice, hints } from '../text/frame.js';
import { span, type Line, type Drawing } from '../text/line.js';
import { textWidth } from '../text/width.js';
import { THEME } from '../theme.js';
import type { View } from '../view.js';
import { innerSize, renderPage } from './page.js';
import { Selection } from './selection.js';

interface Switch {
  name: string;
  isOn(form: SearchForm): boolean | undefined;
  toggled(form: SearchForm): SearchForm;
}

const LABEL_COLUMNS = 7;

const SWITCHES: Switch[] = [
  switchFor('oldest', 'Oldest first'),
  switchFor('all', 'All conversations'),
  switchFor('helpers', 'Helpers’ steps too'),
  switchFor('failed', 'Only what failed'),
  switchFor('compacted', 'Only what was compacted away'),
  ...PASSAGE_KINDS.map((kind): Switch => ({
    name: `Kind: ${KIND_WORDS[kind].toLowerCase()}`,
    isOn: (form) => form.kind?.includes(kind),
    toggled: (form) => withKindToggled(form, kind),
  })),
];

/** Every filter of a search, one to a row. A change applies at once. */
export class SearchOptions implements View {
  readonly #onChange: (form: SearchForm) => void;
  readonly #selection = new Selection();
  readonly #fields = TEXT_FILTERS.map((filter) => ({ ...filter, editor: new Editor() }));
  #form: SearchForm;

  constructor(form: SearchForm, onChange: (form: SearchForm) => void) {
    this.#form = form;
    this.#onChange = onChange;
    for (const { field, editor } of this.#fields) editor.setText(form[field] ?? '');
  }

  render(size: Size): Drawing {
    const rows: Line[] = [
      ...this.#fields.map(({ name, placeholder, editor: { text } }) => [
        span(name.padEnd(LABEL_COLUMNS), THEME.strong),
        text ? span(text) : span(placeholder, THEME.muted),
      ]),
      ...SWITCHES.map((each) => [span(each.isOn(this.#form) ? '[x] ' : '[ ] ', THEME.accent), span(each.name)]),
    ];
    const lines = this.#selection.render(rows, innerSize(size).height, (row, chosen) => [choice(row, chosen)]);
    const editor = this.#fields[this.#selection.index]?.editor;
    const cursor = editor && {
      row: lines.findIndex(([pointer]) => pointer?.text.trim()),
      column: 2 + LABEL_COLUMNS + textWidth(editor.text.slice(0, editor.cursor)),
    };
    const footer = hints(['↑↓', 'choose'], editor ? ['type', 'to set'] : ['space', 'switch'], [
      'esc',
      'to the results',
    ]);
    return renderPage('Recall: filters', { lines, cursor }, footer, size);
  }

  handle(input: Input): void {
    if (this.#selection.move(input, this.#fields.length + SWITCHES.length)) return;
    const { index } = this.#selection;
    const field = this.#fields[index];
    if (field) {
      applyReadline(field.editor, input);
      this.#form = { ...this.#form, [field.field]: field.editor.text };
    } else if (keyOf(input) === 'enter' || (input.type === 'text' && input.text === ' ')) {
      this.#form = SWITCHES[index - this.#fields.length]!.toggled(this.#form);
    }
    this.#onChange(this.#form);
  }
}

function switchFor(field: 'oldest' | 'all' | 'helpers' | 'failed' | 'compacted', name: string): Switch {
  return { name, isOn: (form) => form[field], toggled: (form) => ({ ...form, [field]: !form[field] }) };
}
