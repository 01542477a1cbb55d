import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { onTestFinished } from 'vitest';

/**
 * Stands between a store and the test's own server. Each fault strikes the next message that holds its text:
 * `request` cuts the connection before the server hears it, `answer` after the server has committed, `silence`
 * withholds the answer and leaves the connection open, and `delay` cuts the client off but delivers on `deliver()`.
 */
export async function faultyProxy(target) {
  const url = new URL(target);
  const serverPort = Number(url.port);
  const sockets = new Set();
  const faults = [];
  const proxy = createServer((client) => {
    const server = connect(serverPort, '127.0.0.1');
    let fault;
    for (const socket of [client, server]) sockets.add(socket.on('error', () => {}));
    client.on('close', () => fault?.kind === 'delay' || server.destroy());
    server.on('close', () => client.destroy());
    client.on('data', (bytes) => {
      if (!fault && faults[0] && bytes.includes(faults[0].text))
        fault = Object.assign(faults.shift(), { bytes, server });
      if (fault?.kind === 'request' || fault?.kind === 'delay') client.destroy();
      else server.write(bytes);
    });
    server.on('data', (bytes) => {
      if (!fault) client.write(bytes);
      // ReadyForQuery, which the server sends only after the commit.
      else if (fault.kind !== 'silence' && bytes.includes('Z\0\0\0\x05')) server.destroy();
    });
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    proxy.close();
    for (const socket of sockets) socket.destroy();
  });
  url.port = proxy.address().port;
  return {
    url: url.href,
    /** The faults that have not struck yet. */
    faults,
    inject(kind, text) {
      const fault = { kind, text };
      faults.push(fault);
      return { deliver: () => (fault.server.write(fault.bytes), once(fault.server, 'close')) };
    },
  };
}
