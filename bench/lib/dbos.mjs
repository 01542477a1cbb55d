import { DBOS } from '@dbos-inc/dbos-sdk';

/** Starts DBOS, which also recovers the unfinished workflows among those registered so far. */
export function launch(systemDatabaseUrl) {
  DBOS.setConfig({
    name: 'bench',
    systemDatabaseUrl,
    runAdminServer: false,
    enableOTLP: false,
    tracingEnabled: false,
    logLevel: 'error',
  });
  return DBOS.launch();
}
