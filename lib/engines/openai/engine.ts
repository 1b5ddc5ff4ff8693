import { statelessEngine } from '../stateless.js';
import { completeChat } from './chat.js';

const CUT_SHORT = new Map([
  ['length', "The reply was cut off at the model's limit; ask for the rest, or compact the session."],
  ['content_filter', "The endpoint's content filter stopped the reply."],
]);

/** A streaming chat-completions endpoint, which is sent the whole context at every turn. */
export const openaiEngine = statelessEngine(async ({ config, env, model, instructions }, input, emit, signal) => {
  const said = [{ role: 'system', text: instructions }, ...(input.earlier ?? []), { role: 'user', text: input.text }];
  const { text, usage, finishReason } = await completeChat({
    endpoint: { baseUrl: config.baseUrl!, model: model ?? config.model!, apiKeyEnv: config.apiKeyEnv },
    env,
    messages: said.filter((message) => message.text).map((message) => ({ role: message.role, content: message.text })),
    timeoutSeconds: config.timeoutSeconds,
    signal,
    onText: (part) => emit({ type: 'delta', text: part }),
    onRetry(reason, delayMs) {
      emit({ type: 'delta', text: '', reset: true });
      emit({ type: 'activity', activity: `Retrying in ${Math.ceil(delayMs / 1000)} s: ${reason}` });
    },
  });
  if (config.contextWindow && usage.inputTokens !== null) {
    emit({ type: 'context', tokens: usage.inputTokens + (usage.outputTokens ?? 0), window: config.contextWindow });
  }
  return { text, usage, fault: CUT_SHORT.get(finishReason) ?? (text ? undefined : 'The model sent an empty reply.') };
});
