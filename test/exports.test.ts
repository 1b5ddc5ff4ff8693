import fs from 'node:fs';
import path from 'node:path';
import t from 'tap';
import { readModules, SOURCE_FOLDERS } from './support/modules.js';
import { projectRoot } from './support/sandbox.js';

const EXPORTED = /^export (?:async |abstract )?(?:function\*?|const|let|class|interface|type) (\w+)/gm;

const modules = readModules([...SOURCE_FOLDERS, 'test']);
const source = modules.filter(({ file }) => !file.startsWith('test/'));
const importersOf = (file: string, among = modules) => among.filter(({ imports }) => imports.includes(file));
const mentions = (text: string, name: string) => text.split(new RegExp(`\\b${name}\\b`)).length - 1;

/** The compiler starts from these: each executable's `command`, and the programs that it names. */
const compiler = ['compile', 'compile-page']
  .map((name) => fs.readFileSync(path.join(projectRoot, `lib/launch/${name}.cjs`), 'utf8'))
  .join();
const isCommand = (file: string) => /^lib\/commands\/oct[\w-]*\.ts$/.test(file);
/** An agent loads a plugin from source. */
const isPlugin = (file: string) => /^lib\/vendors\/\w+\/plugin\.ts$/.test(file);
const isProgram = (file: string) =>
  isCommand(file) || isPlugin(file) || compiler.includes(file.replace(/^web-static\//, ''));

t.test('every module is part of a program', async (t) => {
  t.same(
    source.map(({ file }) => file).filter((file) => !isProgram(file) && importersOf(file, source).length === 0),
    [],
  );
});

t.test('every export is imported, and nothing exists only for a test', async (t) => {
  const exported = source.flatMap(({ file, text }) =>
    [...text.matchAll(EXPORTED)].map(([, name]) => ({ file, text, name: name! })),
  );
  const dead = exported.filter(({ file, text, name }) => {
    if (isCommand(file) && name === 'command') return false;
    const users = importersOf(file, mentions(text, name) > 1 ? modules : source);
    return !users.some((user) => mentions(user.text, name) > 0);
  });
  t.ok(exported.length > 500);
  t.same(
    dead.map(({ file, name }) => `${file}: ${name}`),
    [],
  );
});
