import { createDecipheriv, createECDH, createPublicKey, hkdfSync, randomBytes, verify } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import type { Sandbox } from './sandbox.js';
import { until } from './wait.js';

type Answer = 'never' | { status: number; headers?: Record<string, string> };

/** One browser's subscription. It decrypts by RFC 8291 itself, so that it does not depend on the sender's library. */
class Subscriber {
  /** Every request that the service got for this subscription. */
  readonly received: { message: any; headers: http.IncomingHttpHeaders; signer: string; claims: any }[] = [];
  /** How the service answers the next requests. When this is empty, it answers 201. */
  readonly answers: Answer[] = [];
  readonly subscription;
  readonly #ecdh = createECDH('prime256v1');
  readonly #auth = randomBytes(16);
  #read = 0;

  constructor(endpoint: string) {
    const keys = { p256dh: this.#ecdh.generateKeys('base64url'), auth: this.#auth.toString('base64url') };
    this.subscription = { endpoint, expirationTime: null, keys };
  }

  async nextMessage() {
    await until(() => this.received[this.#read], 'a push message');
    return this.received[this.#read++]!.message;
  }

  decrypt(body: Buffer) {
    const [salt, senderKey, record] = [body.subarray(0, 16), body.subarray(21, 86), body.subarray(86)];
    const info = Buffer.concat([Buffer.from('WebPush: info\0'), this.#ecdh.getPublicKey(), senderKey]);
    const secret = Buffer.from(hkdfSync('sha256', this.#ecdh.computeSecret(senderKey), this.#auth, info, 32));
    const derive = (name: string, length: number) =>
      Buffer.from(hkdfSync('sha256', secret, salt, `Content-Encoding: ${name}\0`, length));
    const decipher = createDecipheriv('aes-128-gcm', derive('aes128gcm', 16), derive('nonce', 12));
    decipher.setAuthTag(record.subarray(-16));
    const padded = Buffer.concat([decipher.update(record.subarray(0, -16)), decipher.final()]);
    return JSON.parse(padded.subarray(0, padded.lastIndexOf(2)).toString());
  }
}

/** Starts a stand-in for a browser maker's push service on loopback. Returns a function that makes a subscription. */
export async function startPushService(sandbox: Sandbox) {
  const subscribers: Subscriber[] = [];
  const receive = async (request: http.IncomingMessage, response: http.ServerResponse) => {
    const subscriber = subscribers[Number(request.url!.slice(1))]!;
    const { headers } = request;
    const body = await buffer(request);
    if (body.length > 4096) return void response.writeHead(413).end();
    subscriber.received.push({ message: subscriber.decrypt(body), headers, ...checkVapid(headers.authorization!) });
    const answer = subscriber.answers.shift() ?? { status: 201 };
    if (answer !== 'never') response.writeHead(answer.status, answer.headers).end();
  };
  const server = http.createServer((request, response) => void receive(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  sandbox.onClose(() => server.close().closeAllConnections());
  const { port } = server.address() as AddressInfo;
  return () => {
    subscribers.push(new Subscriber(`http://127.0.0.1:${port}/${subscribers.length}`));
    return subscribers.at(-1)!;
  };
}

/** Verifies the signature of RFC 8292, and returns the key that made it and what it signs. */
function checkVapid(authorization: string) {
  const [, header, claims, signature, signer] = /^vapid t=(.+)\.(.+)\.(.+), k=(.+)$/.exec(authorization)!;
  const point = Buffer.from(signer!, 'base64url');
  const [x, y] = [point.subarray(1, 33), point.subarray(33)].map((half) => half.toString('base64url'));
  const key = createPublicKey({ key: { kty: 'EC', crv: 'P-256', x, y }, format: 'jwk' });
  const signed = Buffer.from(`${header}.${claims}`);
  if (!verify('sha256', signed, { key, dsaEncoding: 'ieee-p1363' }, Buffer.from(signature!, 'base64url')))
    throw new Error('The VAPID signature is wrong.');
  return { signer: signer!, claims: JSON.parse(Buffer.from(claims!, 'base64url').toString()) };
}
