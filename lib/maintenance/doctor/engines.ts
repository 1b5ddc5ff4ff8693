import { execa } from 'execa';
import type { EngineConfig } from '../../config/config.js';
import { findExecutable } from '../../config/executables.js';
import { octPaths } from '../../config/paths.js';
import { oneLine } from '../../protocol/plain-text.js';
import { ok, problem, warning, type Verdict } from './finding.js';
import { TESTED_VERSIONS } from './tested-versions.js';

const VERSION_DEADLINE_MS = 10_000;

/** An engine that is not `required` is one of the two built in, which nobody need have both of. */
export async function checkEngine(engine: EngineConfig, required: boolean, env: NodeJS.ProcessEnv): Promise<Verdict> {
  const { protocol, apiKeyEnv } = engine;
  const variables = { ...env, ...engine.env };
  if (protocol === 'openai') {
    if (apiKeyEnv && !variables[apiKeyEnv]) return warning(`$${apiKeyEnv} is not set here; set it to the API key.`);
    return ok(`${engine.model} at ${new URL(engine.baseUrl!).origin} (not contacted)`);
  }
  const command = engine.command ?? protocol;
  const executable = findExecutable(command, variables.PATH ?? '', octPaths(env).home);
  if (!executable) {
    return (required ? problem : warning)(`${command} was not found; install it, or set "command" in config.json.`);
  }
  if (protocol === 'command') return ok(executable);

  const run = await execa(executable, [...(engine.command ? (engine.args ?? []) : []), '--version'], {
    env: variables,
    extendEnv: false,
    stdin: 'ignore',
    timeout: VERSION_DEADLINE_MS,
    killSignal: 'SIGKILL',
    reject: false,
  });
  if (run.failed) return problem(`${executable} does not run (${oneLine(run.stderr || run.shortMessage!, 200)}).`);
  const [version] = /\d+\.\d+\.\d+/.exec(run.stdout) ?? [];
  if (!version) return warning(`${executable} does not say its version; check that it is ${protocol}.`);
  const tested = TESTED_VERSIONS[protocol];
  if (version.localeCompare(tested, 'en', { numeric: true }) >= 0) return ok(`${version} at ${executable}`);
  return warning(`${version} at ${executable} is older than ${tested}, which oct is tested with; update it.`);
}
