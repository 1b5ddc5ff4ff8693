import type { Input } from '../input/keys.js';
import type { Editor } from './editor.js';

const BINDINGS: [keys: string, edit: (editor: Editor) => void][] = [
  ['left ctrl+b', (editor) => editor.moveTo(editor.previous())],
  ['right ctrl+f', (editor) => editor.moveTo(editor.next())],
  ['alt+b alt+left ctrl+left', (editor) => editor.moveTo(editor.wordStart())],
  ['alt+f alt+right ctrl+right', (editor) => editor.moveTo(editor.wordEnd())],
  ['home ctrl+a', (editor) => editor.moveTo(editor.lineStart())],
  ['end ctrl+e', (editor) => editor.moveTo(editor.lineEnd())],
  ['backspace shift+backspace ctrl+h', (editor) => editor.deleteTo(editor.previous())],
  ['delete ctrl+d', (editor) => editor.deleteTo(editor.next())],
  ['alt+backspace ctrl+backspace', (editor) => editor.killTo(editor.wordStart())],
  ['alt+d alt+delete ctrl+delete', (editor) => editor.killTo(editor.wordEnd())],
  ['ctrl+w', (editor) => editor.killTo(editor.wordStart(/\S/))],
  // At the start or end of a line, these two keys cut the line break.
  ['ctrl+u', (editor) => editor.killTo(Math.min(editor.lineStart(), editor.previous()))],
  ['ctrl+k', (editor) => editor.killTo(Math.max(editor.lineEnd(), editor.next()))],
  ['ctrl+y', (editor) => editor.yank()],
  ['ctrl+t', (editor) => editor.transpose()],
  ['ctrl+_ ctrl+shift+_ ctrl+- ctrl+shift+- ctrl+/', (editor) => editor.undo()],
];

const EDITS = new Map(BINDINGS.flatMap(([keys, edit]) => keys.split(' ').map((key) => [key, edit])));

/** Applies readline's key bindings. A paste is joined into one line. */
export function applyReadline(editor: Editor, input: Input): void {
  if (input.type === 'key') EDITS.get(input.key)?.(editor);
  else if (input.type === 'text') editor.type(input.text);
  else editor.insert(input.text.trim().replace(/\s+/g, ' '));
}
