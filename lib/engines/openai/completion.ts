import { UNREPORTED_USAGE, type TokenUsage } from '../../protocol/events.js';
import { asCount, asObject, asObjects, asString, type Json } from '../../protocol/json.js';

const THINKING_OPENS = '<think>';
const THINKING_CLOSES = '</think>';

/** A chat completion, built from the chunks of a stream or from one whole body. */
export class Completion {
  text = '';
  usage: TokenUsage = UNREPORTED_USAGE;
  finishReason = '';
  error = '';

  /** The start of the content, until it is clear that it is not reasoning. Local servers leave that inline. */
  #opening: string | undefined = '';

  /** Returns the public text that `chunk` adds. */
  add(chunk: unknown): string {
    const { choices, usage, error } = asObject(chunk);
    const { delta, message, finish_reason: finishReason } = asObjects(choices)[0] ?? {};
    const { content, refusal } = asObject(delta ?? message);
    if (error) this.error = asString(asObject(error).message) || asString(error) || 'The endpoint reported an error.';
    this.usage = readUsage(asObject(usage)) ?? this.usage;
    this.finishReason ||= asString(finishReason);

    const parts = asObjects(content).map((part) => (part.type === 'text' ? asString(part.text) : ''));
    const written = this.#dropThinking(asString(content) + parts.join('') + asString(refusal));
    const added = this.text ? written : written.trimStart();
    this.text += added;
    return added;
  }

  #dropThinking(part: string): string {
    if (this.#opening === undefined) return part;
    let text = (this.#opening + part).trimStart();
    if (text.startsWith(THINKING_OPENS)) {
      const end = text.indexOf(THINKING_CLOSES);
      this.#opening = THINKING_OPENS + text.slice(THINKING_OPENS.length).slice(-THINKING_CLOSES.length);
      if (end < 0) return '';
      text = text.slice(end + THINKING_CLOSES.length);
    } else if (THINKING_OPENS.startsWith(text) && !this.finishReason) {
      this.#opening = text;
      return '';
    }
    this.#opening = undefined;
    return text;
  }
}

function readUsage(usage: Json): TokenUsage | undefined {
  const inputTokens = asCount(usage.prompt_tokens);
  if (!inputTokens) return undefined;
  return {
    available: true,
    inputTokens,
    cachedInputTokens: asCount(asObject(usage.prompt_tokens_details).cached_tokens) ?? null,
    outputTokens: asCount(usage.completion_tokens) ?? null,
    costUsd: asCount(usage.cost) ?? null,
  };
}
