// oct's extension, which pi loads from source. pi has no MCP, so the extension defines the tool itself.
import { PluginClient } from '../../agent/plugin-client.js';
import type { PluginSettings } from '../../protocol/agent-context.js';
import type { Json } from '../../protocol/json.js';

interface Context {
  sessionManager: { getSessionId(): string };
}

/** The parts of pi's API that the extension uses. */
interface Pi {
  registerTool(tool: Json): void;
  on(event: string, handler: (event: unknown, context: Context) => unknown): void;
  sendMessage(message: Json): void;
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
  pi.on('session_compact', async (_event, { sessionManager }) => {
    const content = await oct.note(sessionManager.getSessionId(), 'recall');
    if (content) pi.sendMessage({ customType: 'oct', content, display: false });
  });
  pi.on('agent_end', (_event, { sessionManager }) => oct.keep(sessionManager.getSessionId()));
}
