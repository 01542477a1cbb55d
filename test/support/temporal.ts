// Temporal's development server on loopback. Nothing here needs vitest, so scripts can use it too.
import { once } from 'node:events';
import { connect } from 'node:net';
import { Client, Connection } from '@temporalio/client';
import { findProgram, freePort, startServer } from './postgres.ts';
import { available } from './shared.ts';

const temporal = findProgram('temporal');
export const hasTemporal = available("Temporal's CLI (temporal)", temporal !== undefined);

/** A port that was free may be taken before the server binds it, by a test that starts its own at the same time. */
export const startTemporal = () => startOnce().catch(startOnce);

async function startOnce() {
  const port = await freePort();
  const address = `127.0.0.1:${port}`;
  const args = ['server', 'start-dev', '--headless', '--ip', '127.0.0.1', '--port', String(port)];
  const env = { ...process.env, TEMPORAL_VERSION_CHECK_DISABLED: 'true' };
  const connection = Connection.lazy({ address });
  const halt = await startServer(temporal, [...args, '--log-level', 'error'], { env }, async () => {
    const socket = connect(port, '127.0.0.1');
    await once(socket, 'connect');
    socket.destroy();
    await connection.workflowService.describeNamespace({ namespace: 'default' });
  });
  return {
    address,
    client: new Client({ connection }),
    async stop() {
      await connection.close();
      await halt();
    },
  };
}
