import { randomUUID } from 'node:crypto';
import { resultText, type Step, type WireFormat } from './script.js';

/** The Responses API, which Codex calls. Its default model reaches most tools from a script. */
export const responses: WireFormat = {
  read({ input, tools = [] }, headers) {
    const items: any[] = input;
    const conversation = items.filter((item) => !item.tools);
    return {
      messages: JSON.stringify(conversation),
      results: items.filter((item) => item.type.endsWith('call_output')).map(({ output }) => resultText(output)),
      tools: [...tools, ...items.flatMap((item) => item.tools ?? [])].flatMap(
        (tool) => tool.tools?.map(({ name }: any) => `${tool.name}__${name}`) ?? tool.name,
      ),
      compaction: /CONTEXT CHECKPOINT COMPACTION|compaction_trigger/.test(JSON.stringify(conversation.at(-1))),
      helper: 'x-openai-subagent' in headers,
    };
  },

  async stream({ steps, inputTokens = 1000, until }, send) {
    const id = `resp_${randomUUID()}`;
    send('response.created', { response: { id } });
    for (const [index, step] of steps.entries()) {
      const last = index === steps.length - 1;
      const items = spell(step, last).map((item) => ({ id: `item_${randomUUID()}`, ...item }));
      if (step.kind === 'say') {
        send('response.output_item.added', { item: { ...items[0], content: [] } });
        send('response.output_text.delta', { item_id: items[0]!.id, delta: step.text });
      }
      if (last) await until;
      for (const item of items) send('response.output_item.done', { item });
    }
    const usage = { input_tokens: inputTokens, output_tokens: 50, total_tokens: inputTokens + 50 };
    send('response.completed', { response: { id, usage } });
  },
};

function spell(step: Step, last: boolean): object[] {
  switch (step.kind) {
    case 'summary':
    case 'say': {
      const content = [{ type: 'output_text', text: step.text }];
      return [{ type: 'message', role: 'assistant', phase: last ? 'final_answer' : 'commentary', content }];
    }
    case 'think':
      return [{ type: 'reasoning', summary: [{ type: 'summary_text', text: step.text }], encrypted_content: 'opaque' }];
    case 'shell':
      return script('exec_command', {
        cmd: step.command,
        login: false,
        ...(step.escalate && { sandbox_permissions: 'require_escalated', justification: 'It changes something' }),
        yield_time_ms: step.background ? 250 : 30_000,
      });
    case 'write': {
      const lines = step.content.trimEnd().replace(/^/gm, '+');
      return script('apply_patch', `*** Begin Patch\n*** Add File: ${step.path}\n${lines}\n*** End Patch`);
    }
    case 'view':
      return script('view_image', { path: step.path }, 'image');
    case 'mcp':
      return step.server === 'oct'
        ? [call('mcp__oct', step.tool, step.input)]
        : script(`mcp__${step.server}__${step.tool}`, step.input);
    case 'tool':
      return script(step.name, step.input);
    case 'ask':
      return script('message_user__request_user_input', {
        questions: step.questions.map(({ question, options }, index) => ({
          id: `q${index}`,
          question,
          header: 'Choice',
          options: options.map((label) => ({ label, description: `Use ${label}` })),
        })),
      });
    case 'encrypted summary':
      return [{ type: 'compaction', encrypted_content: 'opaque' }];
    case 'delegate':
      return [
        call('collaboration', 'spawn_agent', { task_name: `scout_${randomUUID().slice(0, 8)}`, message: step.task }),
        ...(step.background ? [] : [call('collaboration', 'wait_agent', { timeout_ms: 60_000 })]),
      ];
  }
}

function call(namespace: string, name: string, input: object) {
  return { type: 'function_call', call_id: `call_${randomUUID()}`, namespace, name, arguments: JSON.stringify(input) };
}

function script(tool: string, input: unknown, print = 'text') {
  const source = `${print}(await tools.${tool}(${JSON.stringify(input)}))`;
  return [{ type: 'custom_tool_call', call_id: `call_${randomUUID()}`, name: 'exec', input: source }];
}
