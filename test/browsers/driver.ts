// Very small WebDriver clients: BiDi for Firefox, and the classic protocol for WebKit, whose driver lacks most of BiDi.
import { once } from 'node:events';
import net from 'node:net';
import path from 'node:path';
import WebSocket from 'ws';
import type { Sandbox } from '../support/sandbox.js';
import { until } from '../support/wait.js';

/** An element is the driver's id for it. */
export interface Driver {
  goto(url: string): Promise<unknown>;
  reload(): Promise<unknown>;
  /** Evaluates an expression in the page, and waits for it if it is a promise. */
  evaluate(expression: string): Promise<any>;
  /** Returns an element with this role and name, as the browser computes them, if there is one now. */
  find(role: string, name: string, within?: string): Promise<string | undefined>;
  click(element: string): Promise<unknown>;
  /** Presses a key for each character, in the element that has the focus. */
  type(text: string): Promise<unknown>;
  /** Sets the file of the page's file input, which is hidden and so has no role. */
  chooseFile(file: string): Promise<unknown>;
}

export const ENTER = '\uE007';

/** Remote control already turns off updates and telemetry. These turn off the rest of the background networking. */
const FIREFOX_PREFERENCES = {
  'network.dns.disabled': true,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
  'network.manage-offline-status': false,
  'dom.push.connection.enabled': false,
  'browser.region.network.url': '',
  'services.settings.server': 'data:,#remote-settings-dummy/v1',
  'media.gmp-manager.updateEnabled': false,
  'dom.ipc.processPrelaunch.enabled': false,
};

const keyActions = (text: string) => [
  {
    type: 'key',
    id: 'keyboard',
    actions: Array.from(text).flatMap((value) => ['keyDown', 'keyUp'].map((type) => ({ type, value }))),
  },
];

export async function startFirefox(sandbox: Sandbox): Promise<Driver> {
  const profile = sandbox.mkdir('firefox');
  const lines = Object.entries(FIREFOX_PREFERENCES).map((pair) => `user_pref(${JSON.stringify(pair).slice(1, -1)});`);
  sandbox.write(path.join(profile, 'user.js'), lines.join('\n'));
  const args = ['--headless', '--no-remote', '--profile', profile, '--remote-debugging-port', '0'];
  const firefox = sandbox.start('firefox-esr', args, { env: { MOZ_REMOTE_SETTINGS_DEVTOOLS: '1' } });
  const [address] = await until(() => /ws:\/\/\S+/.exec(firefox.stderr), 'Firefox to listen', 120_000);
  const socket = new WebSocket(`${address}/session`);
  await once(socket, 'open');
  socket.on('message', (data) => {
    const reply = JSON.parse((data as Buffer).toString());
    socket.emit(`reply ${reply.id}`, reply);
  });
  let lastId = 0;
  const send = async (method: string, params: object) => {
    socket.send(JSON.stringify({ id: ++lastId, method, params }));
    const [reply] = await once(socket, `reply ${lastId}`);
    if (reply.type === 'error') throw new Error(`${method}: ${reply.error}: ${reply.message}`);
    return reply.result;
  };
  await send('session.new', { capabilities: {} });
  sandbox.onClose(() => Promise.all([send('browser.close', {}), firefox.done]));
  const { context } = await send('browsingContext.create', { type: 'tab' });
  const inTab = (method: string, params: object = {}) => send(method, { context, ...params });
  const locate = async (type: string, value: unknown, startNodes?: object[]) =>
    (await inTab('browsingContext.locateNodes', { locator: { type, value }, startNodes })).nodes[0]?.sharedId;
  return {
    goto: (url) => inTab('browsingContext.navigate', { url, wait: 'complete' }),
    reload: () => inTab('browsingContext.reload', { wait: 'complete' }),
    async evaluate(code) {
      const expression = `(async () => JSON.stringify([await (${code})]))()`;
      const outcome = await send('script.evaluate', { expression, target: { context }, awaitPromise: true });
      if (outcome.type === 'exception') throw new Error(outcome.exceptionDetails.text);
      return JSON.parse(outcome.result.value)[0];
    },
    find: (role, name, sharedId) => locate('accessibility', { role, name }, sharedId ? [{ sharedId }] : undefined),
    click(sharedId) {
      const move = { type: 'pointerMove', x: 0, y: 0, origin: { type: 'element', element: { sharedId } } };
      const actions = [move, { type: 'pointerDown', button: 0 }, { type: 'pointerUp', button: 0 }];
      return inTab('input.performActions', { actions: [{ type: 'pointer', id: 'mouse', actions }] });
    },
    type: (text) => inTab('input.performActions', { actions: keyActions(text) }),
    async chooseFile(file) {
      await inTab('input.setFiles', { element: { sharedId: await locate('css', 'input[type=file]') }, files: [file] });
    },
  };
}

/** WebKitGTK's test browser does no background networking, and it has no headless mode. */
export async function startWebKit(sandbox: Sandbox): Promise<Driver> {
  const screen = sandbox.start('Xvfb', ['-displayfd', '1', '-screen', '0', '1280x900x24', '-nolisten', 'tcp']);
  // Xvfb removes its socket only if it is ended gently.
  sandbox.onClose(() => screen.child.kill() && screen.done);
  const DISPLAY = `:${await until(() => screen.stdout.trim(), 'Xvfb to start')}`;
  const port = await freePort();
  const env = { DISPLAY, NO_AT_BRIDGE: '1', WEBKIT_DISABLE_COMPOSITING_MODE: '1' };
  sandbox.start('WebKitWebDriver', [`--port=${port}`], { env });
  const send = async (method: string, route: string, body?: object) => {
    const response = await fetch(`http://127.0.0.1:${port}${route}`, { method, body: body && JSON.stringify(body) });
    const { value } = (await response.json()) as any;
    if (!response.ok) throw new Error(`${route}: ${value.error}: ${value.message}`);
    return value;
  };
  await until(() => send('GET', '/status').catch(() => false), 'the WebKit driver to listen');
  const { sessionId } = await send('POST', '/session', { capabilities: {} });
  sandbox.onClose(() => send('DELETE', `/session/${sessionId}`));
  const get = (route: string) => send('GET', `/session/${sessionId}/${route}`);
  const post = (route: string, body = {}) => send('POST', `/session/${sessionId}/${route}`, body);
  const select = async (value: string, within?: string): Promise<string[]> =>
    (await post(within ? `element/${within}/elements` : 'elements', { using: 'css selector', value })).flatMap(
      Object.values,
    );
  await post('window/rect', { width: 1280, height: 900 });
  return {
    goto: (url) => post('url', { url }),
    reload: () => post('refresh'),
    evaluate: (code) => post('execute/sync', { script: `return (${code})`, args: [] }),
    async find(role, name, within) {
      for (const element of await select('a, button, dialog, h1, input, textarea, [role], [aria-label]', within)) {
        // An element may disappear while the others are examined.
        const computed = (what: string) => get(`element/${element}/computed${what}`).catch(() => undefined);
        if ((await computed('label')) === name && (await computed('role')) === role) return element;
      }
    },
    click: (element) => post(`element/${element}/click`),
    type: (text) => post('actions', { actions: keyActions(text) }),
    chooseFile: async (text) => post(`element/${(await select('input[type=file]'))[0]}/value`, { text }),
  };
}

async function freePort() {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as net.AddressInfo;
  await once(server.close(), 'close');
  return port;
}
