import { asObject, asObjects, asString, type Json } from '../../../protocol/json.js';
import { describeCall } from '../../../transcripts/calls.js';
import { outputOf, type ParsedPassage, type RecordContext } from '../../../transcripts/passage.js';
import { promptPassages } from './prompts.js';

/**
 * Content that the agent was shown without asking, such as a mentioned file, counts as tool output. Other attachments
 * are skipped.
 */
export function attachmentPassages(attachment: Json, context: RecordContext): ParsedPassage[] {
  const { content, filename } = attachment;
  switch (attachment.type) {
    case 'queued_command':
      return attachment.isMeta ? [] : promptPassages(attachment.prompt, context);
    case 'file':
      return [shown('file', filename, asObject(asObject(content).file).content)];
    case 'edited_text_file':
      return [shown('file', filename, attachment.snippet)];
    case 'directory':
      return [shown('directory', attachment.path, content)];
    case 'selected_lines_in_ide':
      return [shown('selection', filename, content)];
    case 'diagnostics':
      return asObjects(attachment.files).map(({ uri, diagnostics }) => {
        const messages = asObjects(diagnostics).map(({ message }) => asString(message));
        return shown('diagnostics', uri, messages.join('\n'));
      });
    case 'hook_success':
    case 'hook_additional_context':
      // The output of a SessionStart hook is a repeated instruction, such as oct's own note, so it is skipped.
      if (attachment.hookEvent === 'SessionStart') return [];
      return [content].flat().map((text) => shown('hook', attachment.hookName, text));
    case 'hook_blocking_error':
      return [
        { ...shown('hook', attachment.hookName, asObject(attachment.blockingError).blockingError), failed: true },
      ];
    default:
      return [];
  }
}

function shown(tool: string, subject: unknown, text: unknown): ParsedPassage {
  const call = describeCall(tool, subject);
  if (tool === 'file' || tool === 'selection') call.reads = [asString(subject)];
  return outputOf(call, asString(text), false);
}
