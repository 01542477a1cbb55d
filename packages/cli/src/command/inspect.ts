import { spawn } from 'node:child_process';
import { checkOptions, is } from 'turnloop/internal';
import { serveInspector } from '../inspector/server.ts';
import { currentUser } from '../user.ts';
import type { Command } from './command.ts';

const OPENERS: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ['open'],
  win32: ['rundll32', 'url.dll,FileProtocolHandler'],
};

function openBrowser(url: string, onFailure: () => void): void {
  const [program, ...args] = OPENERS[process.platform] ?? ['xdg-open'];
  spawn(program!, [...args, url], { stdio: 'ignore', detached: true })
    .on('error', onFailure)
    .on('exit', (code) => code && onFailure())
    .unref();
}

export const inspect: Command = {
  operands: ['[run]'],
  options: ['open', 'port', 'by'],
  summary: 'Serve a local page with runs, live timelines and an approval inbox',
  example: '--open',
  async run({ operands: [runId], flags, store, storeName, runs, out, err }) {
    const { port } = checkOptions('inspect', { port: Number(flags.port ?? 0) }, { port: is.integer(0, 65_535) });
    // A wrong run or an unreachable store is reported here, not on a page.
    await (runId === undefined ? runs.list({ limit: 1 }) : runs.get(runId));
    const stopped = new Promise((resolve) => process.once('SIGINT', resolve).once('SIGTERM', resolve));
    const server = await serveInspector({ store, storeName, port, by: flags.by ?? currentUser() });
    const url = runId === undefined ? server.url : `${server.url}#run=${encodeURIComponent(runId)}`;
    if (flags.json) out.json({ url });
    else {
      out.line('The inspector is at ', ['strong', url]);
      out.line(['faint', 'Whoever has this address can read and decide these runs. Ctrl-C stops it.']);
    }
    if (flags.open) openBrowser(url, () => err.line('No browser could be started. Open the address yourself.'));
    await stopped;
    await server.close();
  },
};
