import { isUtf8 } from 'node:buffer';
import { readFile } from 'node:fs/promises';
import { pathToFileURL } from 'node:url';
import { asContext } from '../../protocol/agent-context.js';
import type { Json } from '../../protocol/json.js';
import type { Attachment } from '../../protocol/sessions.js';
import type { Input } from '../engine.js';
import type { AcpAgent } from './agent.js';

/** Agents take text that starts like this as a command, unless another block comes before it. */
const LOOKS_LIKE_COMMAND = /^\s*[/$!]/;
const IMAGE_TYPE = /^image\/(png|jpeg|gif|webp)$/;
const MOST_IMAGE_BYTES = 5 * 2 ** 20;
const MOST_EMBEDDED_BYTES = 2 ** 20;

export function textBlock(text: string): Json {
  return { type: 'text', text };
}

/** The content of a prompt. `context` is oct's own text for the model, and `accepts` the agent's prompt capabilities. */
export async function composePrompt(input: Input, context: string[], accepts: Json, agent: AcpAgent): Promise<Json[]> {
  const files = await Promise.all((input.attachments ?? []).map((file) => attachmentBlocks(file, accepts, agent)));
  const message = [textBlock(input.text), ...files.flat()];
  const own = (lines: string[]): Json => ({
    ...textBlock(asContext(lines.join('\n\n'))),
    annotations: { audience: ['assistant'] },
  });
  if (LOOKS_LIKE_COMMAND.test(input.text)) return [own([...context, "The user's message follows."]), ...message];
  // oct's text comes last where it can, because agents name a conversation after its first words.
  return context.length > 0 ? [...message, own(context)] : message;
}

/** The message names each file's path, so an agent can still open a file that is left out here. */
async function attachmentBlocks({ path, mimeType, size }: Attachment, accepts: Json, agent: AcpAgent): Promise<Json[]> {
  const isImage = accepts.image && IMAGE_TYPE.test(mimeType) && size <= MOST_IMAGE_BYTES;
  if (!isImage && !(agent.embedsFiles && size <= MOST_EMBEDDED_BYTES)) return [];
  const bytes = await readFile(path).catch(() => undefined);
  if (!bytes) return [];
  if (isImage) return [{ type: 'image', mimeType, data: bytes.toString('base64') }];
  const content = isUtf8(bytes) ? { text: bytes.toString() } : { blob: bytes.toString('base64') };
  return [{ type: 'resource', resource: { uri: pathToFileURL(path).href, mimeType, ...content } }];
}
