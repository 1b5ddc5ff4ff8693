// Checks what a client sends against the schema that the Agent Client Protocol publishes.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { projectRoot } from './sandbox.js';

const file = path.join(projectRoot, 'node_modules/@agentclientprotocol/sdk/schema/v1/schema.json');
const { $defs } = JSON.parse(readFileSync(file, 'utf8'));
const ajv = new Ajv2020({ strict: false, validateFormats: false }).addSchema({ $defs }, 'acp');

/** The schema's types for a method's parameters are named after the kind of message. */
function typeOf({ id, method }: any) {
  if (!method) return 'RequestPermissionResponse';
  const kind = id === undefined ? 'Notification' : 'Request';
  return Object.keys($defs).find((name) => name.endsWith(kind) && $defs[name]['x-method'] === method);
}

export function schemaFaults(record: any): string[] {
  const type = record.error ? 'Error' : typeOf(record);
  if (record.jsonrpc !== '2.0' || !type) return [`not a message of the protocol: ${JSON.stringify(record)}`];
  return ajv.validate(`acp#/$defs/${type}`, record.params ?? record.result ?? record.error)
    ? []
    : [`${type}: ${ajv.errorsText()}`];
}
