import * as Type from 'typebox';
import { identifier, shape } from './fields.js';
import { method } from './method.js';

export const secretMethods = [
  method('secret.set', 'owner', shape({ name: identifier, value: Type.String() }), ({ name, value }, { daemon }) =>
    daemon.vault.set(name, value),
  ),
  method('secret.list', 'owner', shape({}), (_params, { daemon }) => ({ secrets: daemon.vault.list() })),
  method('secret.remove', 'owner', shape({ name: identifier }), ({ name }, { daemon }) => daemon.vault.remove(name)),
];
