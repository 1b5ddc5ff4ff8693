import { OctError } from '../protocol/errors.js';
import type { Json } from '../protocol/json.js';
import type { ToolDefinition } from './mcp-server.js';

/** Refuses unknown arguments, and drops the null and empty ones that models write for "not given". */
export function argumentsFor({ name, inputSchema: { properties } }: ToolDefinition, input: Json): Json {
  const unknown = Object.keys(input).find((key) => !Object.hasOwn(properties, key));
  if (unknown !== undefined) {
    throw new OctError(
      'invalid',
      `${name} has no argument "${unknown}"; it takes ${Object.keys(properties).join(', ')}.`,
    );
  }
  return Object.fromEntries(Object.entries(input).filter(([, value]) => value !== null && value !== ''));
}
