import { UNREPORTED_USAGE, type TokenUsage } from '../../protocol/events.js';
import type { Outcome } from '../engine.js';
import { count, fields, list, objects, string, type Fields } from '../json.js';
import { failure } from '../vendor/dialogue.js';

const SUMMARY_PREFACE =
  /^This session is being continued.*\s*(<system-reminder>[^]*?<\/system-reminder>\s*)*(Summary:\n)?/;
const SUMMARY_POSTSCRIPT = '\n\nIf you need specific details from before compaction';

/** An API error has the subtype `success` too. */
export function readOutcome(result: Fields): Outcome {
  if (string(result.terminal_reason).startsWith('aborted')) return { state: 'stopped' };
  // So has a message that one of the user's hooks turned away before the model saw it.
  if (string(fields(result.prompt_ending).kind).endsWith('_by_hook'))
    return failure(string(result.result).split('\n\nOriginal prompt:')[0]!.trim() || 'A hook stopped the message.');
  if (result.subtype === 'success' && !result.is_error) return { state: 'done' };
  const error = string(result.result) || list(result.errors).map(string).join(' ');
  const lost = result.startup_failure_reason === 'resume_target_not_found' || error.startsWith('No conversation found');
  const remedy = result.api_error === 'no_credential' ? ' (in claude, in a terminal)' : '';
  return failure(
    error ? error + remedy : `Claude Code gave up (${string(result.subtype)}).`,
    lost ? 'lost' : undefined,
  );
}

/** `usage` leaves out helpers and compactions, and `modelUsage` never starts again. */
export function readUsage(results: Fields[]): TokenUsage {
  const models = results.flatMap(({ model_usage_since_last_result: recent, usage }) =>
    recent === undefined ? [asModelUsage(fields(usage))] : Object.values(fields(recent)).map(fields),
  );
  const sum = (name: string): number => models.reduce((total, model) => total + (count(model[name]) ?? 0), 0);
  const cachedInputTokens = sum('cacheReadInputTokens');
  const inputTokens = sum('inputTokens') + sum('cacheCreationInputTokens') + cachedInputTokens;
  const outputTokens = sum('outputTokens');
  if (inputTokens + outputTokens === 0) return UNREPORTED_USAGE;
  return { available: true, inputTokens, cachedInputTokens, outputTokens, costUsd: sum('costUSD') || null };
}

function asModelUsage(usage: Fields): Fields {
  return {
    inputTokens: usage.input_tokens,
    cacheCreationInputTokens: usage.cache_creation_input_tokens,
    cacheReadInputTokens: usage.cache_read_input_tokens,
    outputTokens: usage.output_tokens,
  };
}

/** The size of the context after one request, from that request's `usage`. */
export function contextTokens(usage: Fields): number {
  return Object.values(asModelUsage(usage)).reduce((total: number, tokens) => total + (count(tokens) ?? 0), 0);
}

/** The summary, without the CLI's directions to the model around it. */
export function readSummary(record: Fields): string {
  const { content } = fields(record.message);
  const text = string(content) || string(objects(content)[0]?.text);
  return text.replace(SUMMARY_PREFACE, '').split(SUMMARY_POSTSCRIPT)[0]!.trim();
}
