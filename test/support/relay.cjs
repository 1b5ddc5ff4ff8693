// Replaces a vendor CLI. It sends its arguments to the test, and then relays stdin and stdout.
const socket = require('node:net').connect(process.env.STAND_IN_SOCKET);
const { argv, env, pid } = process;
socket.write(`${JSON.stringify({ args: argv.slice(2), env, pid, cwd: process.cwd() })}\n`);
process.stdin.pipe(socket).pipe(process.stdout);
socket.on('error', () => process.exit(1)).on('close', () => process.stdout.write('', () => process.exit(0)));
