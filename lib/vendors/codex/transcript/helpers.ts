import { asObject, asString, type Json, parseJson } from '../../../protocol/json.js';
import { tagged, textOf } from '../../../transcripts/content.js';
import type { ParsedPassage, RecordContext } from '../../../transcripts/passage.js';
import { isOutput, itemOf } from './items.js';

const MESSAGE_HEADER = /^Message Type: \w+\n(?:[^\n]*\n){0,4}?Payload:\n?/;

/** A helper's answer reaches the root as the output of a wait and again as a notification. The first counts. */
export function answerPassages(item: Json, context: RecordContext): ParsedPassage[] | undefined {
  return answersIn(item)
    ?.filter(([agent, text]) => text && !wasTold(agent, text, context))
    .map(([, text]) => ({ kind: 'reply', text, helper: 'answer' }));
}

/** What one agent sent to another. A task is also the argument of the call that gave it. */
export function agentMessagePassages(item: Json): ParsedPassage[] {
  const text = textOf(item.content);
  if (text.startsWith('Message Type: NEW_TASK')) return [];
  return [{ kind: 'reply', text: text.replace(MESSAGE_HEADER, ''), helper: 'answer' }];
}

function answersIn(item: Json): [agent: string, text: string][] | undefined {
  const output = isOutput(item) ? asString(item.output) : '';
  if (output.startsWith('{"status":{')) {
    const { status, timed_out: timedOut } = asObject(parseJson(output));
    if (timedOut === undefined) return undefined;
    return Object.entries(asObject(status)).map(([agent, state]) => [agent, answerOf(state)]);
  }
  const text = item.role === 'user' ? textOf(item.content) : '';
  if (!text.startsWith('<subagent_notification>')) return undefined;
  const {
    agent_path: agentPath,
    agent_id: agentId,
    status,
  } = asObject(parseJson(tagged(text, 'subagent_notification')));
  return [[asString(agentPath ?? agentId), answerOf(status)]];
}

function answerOf(state: unknown): string {
  return asString(asObject(state).completed) || asString(asObject(state).errored);
}

/** Looks back as far as the helper's start. */
function wasTold(agent: string, text: string, context: RecordContext): boolean {
  for (const record of context.earlier(/^[\w-]+$/.test(agent) ? agent : 'status')) {
    const item = itemOf(record);
    if (asString(item.output).startsWith(`{"agent_id":"${agent}"`)) break;
    if (answersIn(item)?.some((answer) => answer[0] === agent && answer[1] === text)) return true;
  }
  return false;
}
