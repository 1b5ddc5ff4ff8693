import t from 'tap';
import { encode } from 'uqr';
import { Sandbox } from '../support/sandbox.js';

/** Turns each line of block characters back into two rows of squares, where true is dark. */
const squaresOf = (lines: string[]) =>
  lines.flatMap((line) => ['█▀', '█▄'].map((light) => Array.from(line, (character) => !light.includes(character))));

t.test('oct web --qr draws the link that it prints', async (t) => {
  const sandbox = new Sandbox(t);
  const local = await sandbox.run('oct', ['web', '--qr']);
  t.match(local.stderr, /A phone cannot reach this address; set "publicUrl"/);

  sandbox.configure({ publicUrl: 'https://box.example' });
  const { code, stdout, stderr } = await sandbox.run('oct', ['web', '--qr']);
  t.same([code, stderr], [0, '']);
  const [link, ...lines] = stdout.trimEnd().split('\n');
  t.match(link, /^https:\/\/box\.example\/#code=[\w-]+$/);
  const { data, size } = encode(link!, { border: 2 });
  t.same(squaresOf(lines).slice(0, size), data);
});
