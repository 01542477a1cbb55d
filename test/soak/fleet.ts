import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';

/** Temporal's bundler uses a deprecated constant. */
const QUIET = ['--disable-warning=DEP0176'];

/** Worker processes that can be killed and frozen. One that is killed is replaced. */
export function createFleet(settings, onCrash) {
  const workers = new Map();
  const killAll = () => workers.forEach((child) => child.kill('SIGKILL'));
  process.once('exit', killAll);

  function add() {
    const child = fork(join(import.meta.dirname, 'worker.ts'), [JSON.stringify(settings)], { execArgv: QUIET });
    workers.set(child.pid, child);
    child.once('exit', (code, signal) => {
      if (workers.delete(child.pid)) onCrash(new Error(`Worker ${child.pid} ended by itself (${signal ?? code}).`));
    });
    return new Promise((resolve) => child.once('message', resolve));
  }

  return {
    add,
    pids: () => [...workers.keys()],
    async freeze(pid, until) {
      const child = workers.get(pid);
      child.kill('SIGSTOP');
      await until();
      child.kill('SIGCONT');
    },
    replace(pid, signal = 'SIGKILL') {
      const child = workers.get(pid);
      workers.delete(pid);
      child.kill(signal);
      return Promise.all([once(child, 'exit'), add()]);
    },
    stop: () => (killAll(), workers.clear()),
  };
}
