import type { Step } from './script.js';

export type ToolCall = [name: string, input: object];

/** How one agent names its tools and their arguments. */
export interface Toolset {
  shell(command: string): ToolCall;
  write(path: string, content: string): ToolCall;
  view(path: string): ToolCall;
  mcp?(server: string, tool: string): string;
  delegate?(task: string): ToolCall;
}

/** A helper's task starts with this, since nothing else in these agents' requests tells a helper apart. */
export const HELPER_MARK = 'As a helper:';

/** The call that a step stands for, or undefined if the step is text. */
export function callOf(step: Step, tools: Toolset): ToolCall | undefined {
  if ('text' in step) return undefined;
  if (step.kind === 'shell') return tools.shell(step.command);
  if (step.kind === 'write') return tools.write(step.path, step.content);
  if (step.kind === 'view') return tools.view(step.path);
  if (step.kind === 'tool') return [step.name, step.input];
  if (step.kind === 'mcp') return [tools.mcp?.(step.server, step.tool) ?? step.tool, step.input];
  if (step.kind === 'delegate' && tools.delegate) return tools.delegate(`${HELPER_MARK} ${step.task}`);
  throw new Error(`This agent has no tool for the step "${step.kind}".`);
}
