import { say } from './model/script.js';
import { forEachVendor } from './rig.js';

await forEachVendor("the model and the effort come from the vendor's list", async (t, rig) => {
  const { box, model, vendor } = rig;
  const effortSent = () => {
    const { output_config: config, reasoning } = JSON.parse(model.last.body);
    return (config ?? reasoning).effort;
  };
  const refused = await box.run('oct-session', ['new', '--engine', vendor, '--model', 'nonsense']);
  await rig.create();
  const models = await box.records('oct-session', ['models']);
  t.same([refused.code, refused.stderr.includes(models.map(({ name }) => name).join(', '))], [2, true]);
  const wrong = await box.run('oct-session', ['set', '--effort', 'utmost']);
  t.same([wrong.code, wrong.stderr.includes(models[0].efforts.join(', '))], [2, true]);

  await rig.send('One.');
  const usual = effortSent();
  await rig.session('set', '--effort', 'xhigh');
  await rig.send('Two.');
  t.same([effortSent(), (await rig.show()).effort], ['xhigh', 'xhigh']);
  await rig.session('set', '--effort', '');
  await rig.send('Three.');
  t.same([effortSent(), (await rig.show()).effort], [usual, null]);

  const provider =
    vendor === 'claude' ? { env: { ANTHROPIC_BASE_URL: model.url } } : { args: ['-c', 'model_provider="scripted"'] };
  const engines = {
    gateway: { protocol: vendor, ...provider },
    absent: { protocol: vendor, command: 'not-installed' },
  };
  box.write(`${box.home}/.oct/config.json`, JSON.stringify({ engines }));
  await rig.session('set', '--engine', 'absent', '--model', 'unchecked');
  await rig.session('set', '--engine', 'gateway', '--model', 'their-own');
  await rig.send('Four.');
  t.equal(JSON.parse(model.last.body).model, 'their-own');
});

await forEachVendor("the account's rate limits are shown", async (t, rig) => {
  const reset = Math.ceil(Date.now() / 1000) + 3600;
  const headers = {
    'anthropic-ratelimit-unified-status': 'allowed',
    'anthropic-ratelimit-unified-representative-claim': 'five_hour',
    'anthropic-ratelimit-unified-reset': `${reset}`,
    'anthropic-ratelimit-unified-5h-utilization': '0.42',
    'anthropic-ratelimit-unified-5h-reset': `${reset}`,
    'x-codex-primary-used-percent': '42',
    'x-codex-primary-window-minutes': '300',
    'x-codex-primary-reset-at': `${reset}`,
  };
  // Claude Code reports limits only for a subscription.
  delete rig.box.env.ANTHROPIC_API_KEY;
  rig.box.env.CLAUDE_CODE_OAUTH_TOKEN = 'scripted';
  await rig.create();
  rig.model.script({ steps: [say('Hello.')], headers });
  await rig.send('Hello.');
  t.same((await rig.show()).rateLimits, [
    { name: '5-hour', usedPercent: 42, resetsAt: new Date(reset * 1000).toISOString() },
  ]);
});
