const FOLDERS = [
  '/',
  '~',
  ...'bin boot dev etc home lib opt root sbin usr var Users System'.split(' ').map((it) => `/${it}`),
];
const DISKS = ['sd', 'hd', 'vd', 'xvd', 'nvme', 'mmcblk', 'disk', 'rdisk'].map((name) => `/dev/${name}*`);
const RUNNERS = ['sh', 'python*', 'node', 'perl', 'ruby', 'php'];

/**
 * Rules for `policy.deny` that refuse the well-known ways to wreck a machine: deleting the root, the home folder or a
 * system folder, changing their permissions, overwriting a disk, running a download, and shutting down. They catch
 * mistakes. Only the sandbox stops a program that does the same by other means.
 *
 * @example
 * localShell({ cwd, policy: { deny: [...destructiveCommands, 'git push'] } });
 */
export const destructiveCommands: readonly string[] = Object.freeze([
  ...FOLDERS.flatMap((folder) => [
    ...['-r', '-R', '--recursive'].map((flag) => `rm ${flag} ${folder}`),
    ...['chmod', 'chown'].flatMap((program) => [`${program} -R ${folder}`, `${program} --recursive ${folder}`]),
    `find ${folder} -delete`,
    `find ${folder} -exec rm`,
  ]),
  ...DISKS.flatMap((disk) => [`dd of=${disk}`, `> ${disk}`, `tee ${disk}`, `shred ${disk}`]),
  'mkfs*',
  'mke2fs',
  'wipefs',
  'blkdiscard',
  ...['curl', 'wget'].flatMap((download) => RUNNERS.map((runner) => `${download} | ${runner}`)),
  // The heart of the fork bomb, as it is always written.
  ': | :',
  'shutdown',
  ...['reboot', 'halt', 'poweroff'].flatMap((verb) => [verb, `systemctl ${verb}`]),
]);
