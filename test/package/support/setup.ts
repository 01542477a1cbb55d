// Packs the project once, and installs it outside the checkout without any optional peer.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { install, manifest, root, sh } from './project.ts';

export default async function setup({ provide }) {
  const scratch = mkdtempSync(join(tmpdir(), 'turnloop-package-'));
  await sh('npm', ['pack', '--pack-destination', scratch], root);
  const tarball = join(scratch, `${manifest.name}-${manifest.version}.tgz`);
  provide('packed', { scratch, tarball, project: await install(join(scratch, 'from-tarball'), tarball, 'zod') });
  return () => rmSync(scratch, { recursive: true, force: true });
}
