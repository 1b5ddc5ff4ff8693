// ACP lists an agent's commands and models only for an open session, so one is opened to ask.
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../protocol/errors.js';
import { asObject, asObjects, asString, type Json } from '../../protocol/json.js';
import { inquire } from '../cli/inquire.js';
import type { Inquiry, Offer } from '../engine.js';
import type { AcpAgent } from './agent.js';
import { Rpc } from './rpc.js';
import { currentModel, initialize, optionOf } from './session.js';

/** An agent that has no commands says nothing. */
const COMMANDS_MS = 2000;

export function askForOffer(inquiry: Inquiry, args: string[], agent: AcpAgent): Promise<Offer> {
  return inquire<Offer>(inquiry, args, (io) => {
    const rpc = new Rpc((record) => io.write(record));
    let onCommands = (_commands: unknown): void => {};
    const listed = new Promise((resolve) => (onCommands = resolve));
    const ask = async (): Promise<void> => {
      const { sessionCapabilities } = await initialize(rpc);
      const opened = await rpc.call('session/new', { cwd: inquiry.cwd, mcpServers: [] });
      const commands = await Promise.race([listed, sleep(COMMANDS_MS)]);
      if (asObject(sessionCapabilities).delete)
        await rpc.call('session/delete', { sessionId: opened.sessionId }).catch(() => {});
      io.finish(offerOf(opened, commands, agent));
    };
    ask().catch((error: unknown) => io.fail(messageOf(error)));
    return (record) => {
      const { availableCommands } = asObject(asObject(record.params).update);
      if (availableCommands) onCommands(availableCommands);
      else if (record.method === undefined) rpc.settle(record);
      else if (record.id !== undefined) rpc.refuse(record.id);
    };
  });
}

function offerOf(opened: Json, listed: unknown, { hiddenCommands = [], takesModelAtLaunch }: AcpAgent): Offer {
  const commands = asObjects(listed)
    .map(({ name, description, input }) => ({
      name: asString(name),
      description: asString(description),
      argumentHint: asString(asObject(input).hint) || undefined,
    }))
    .filter(({ name }) => /^\S+$/.test(name) && !hiddenCommands.includes(name));
  const efforts = choicesOf(optionOf(opened, 'thought_level')).map(({ value }) => asString(value));
  const models = [
    ...choicesOf(optionOf(opened, 'model')),
    ...(optionOf(opened, 'model') ? [] : asObjects(asObject(opened.models).availableModels)),
  ].map(({ value, modelId, name }) => ({
    name: asString(value ?? modelId),
    label: asString(name) || undefined,
    efforts,
  }));
  return {
    commands,
    models,
    acceptsOtherModels: takesModelAtLaunch ?? false,
    defaultModel: currentModel(opened) || undefined,
  };
}

/** An option's choices may be in groups. */
function choicesOf(option: Json | undefined): Json[] {
  return asObjects(option?.options).flatMap((choice) => (choice.options ? asObjects(choice.options) : [choice]));
}
