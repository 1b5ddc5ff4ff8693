// oct's extension, which pi loads from source. pi has no MCP, so the extension defines the tool itself.
import { PluginClient } from '../../agent/plugin-client.js';
import type { PluginSettings } from '../../protocol/agent-context.js';
import { asObjects, asString, type Json } from '../../protocol/json.js';

interface Context {
  sessionManager: { getSessionId(): string };
}

/** The parts of pi's API that the extension uses. */
interface Pi {
  registerTool(tool: Json): void;
  on(event: string, handler: (event: Json, context: Context) => unknown): void;
}

export default async function extension(pi: Pi, settings: PluginSettings): Promise<void> {
  const oct = new PluginClient(settings);
  for (const { name, description, inputSchema } of await oct.listTools()) {
    pi.registerTool({
      name,
      label: name,
      description,
      parameters: inputSchema,
      async execute(_id: string, input: unknown, signal: AbortSignal | undefined, _update: unknown, context: Context) {
        const text = await oct.callTool(name, input, context.sessionManager.getSessionId(), signal);
        return { content: [{ type: 'text', text }], details: {} };
      },
    });
  }
  // The note is added to the summary in each request. A saved message would be lost if pi exits as it compacts.
  let latest: { summary: string; note: Promise<string> } | undefined;
  pi.on('context', async ({ messages }, { sessionManager }) => {
    const compaction = asObjects(messages).find(({ role }) => role === 'compactionSummary');
    if (!compaction) return undefined;
    const summary = asString(compaction.summary);
    if (latest?.summary !== summary) latest = { summary, note: oct.note(sessionManager.getSessionId(), 'recall') };
    const noted = { ...compaction, summary: `${summary}\n\n${await latest.note}` };
    return { messages: asObjects(messages).map((message) => (message === compaction ? noted : message)) };
  });
  pi.on('agent_end', (_event, { sessionManager }) => oct.keep(sessionManager.getSessionId()));
}
