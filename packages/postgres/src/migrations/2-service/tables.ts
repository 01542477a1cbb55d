// The new tables and columns, filled in for the runs that are there. Text is escaped, and names are hashed, as
// encoding.ts describes.

const REFUSAL = `BEGIN
  RAISE 'a newer turnloop has migrated this database, so this one cannot write to it. Upgrade turnloop';
END`;

/**
 * A process of version 0.1 may still be connected, and even be inside its append function, waiting for these locks.
 * The columns that it sets first are retired, and setting one is an error.
 */
export const FENCE_OUT_VERSION_1: string = `
  LOCK TABLE turnloop_leases, turnloop_runs;
  ALTER TABLE turnloop_leases RENAME until TO expires_at;
  ALTER TABLE turnloop_leases ADD until timestamptz;
  ALTER TABLE turnloop_runs RENAME cancelled TO cancel_requested;
  ALTER TABLE turnloop_runs ADD cancelled boolean;
  CREATE FUNCTION turnloop_refuse_old_writer() RETURNS trigger LANGUAGE plpgsql AS $$ ${REFUSAL} $$;
  CREATE TRIGGER refuse_old_writer BEFORE UPDATE OF until ON turnloop_leases
    EXECUTE FUNCTION turnloop_refuse_old_writer();
  CREATE TRIGGER refuse_old_writer BEFORE UPDATE OF cancelled ON turnloop_runs
    EXECUTE FUNCTION turnloop_refuse_old_writer();
  CREATE OR REPLACE FUNCTION turnloop_append(
    _key text, _owner text, _lease interval, _batch uuid, _position integer, _bodies text[],
    _id text, _session text, _status text, _pending boolean, _summary text, _hashes text[], _payloads text[]
  ) RETURNS text LANGUAGE plpgsql AS $$ ${REFUSAL} $$;
  CREATE OR REPLACE FUNCTION turnloop_delete(_id text) RETURNS void LANGUAGE plpgsql AS $$ ${REFUSAL} $$;`;

export const TABLES: string = `
  ALTER TABLE turnloop_runs
    ADD agent uuid,
    ADD updated_at float8,
    -- The same as updated_at, but -Infinity while the run is running, so that most appends change no indexed column.
    ADD idle_since float8,
    ADD due_at float8,
    ADD has_driver boolean NOT NULL DEFAULT false,
    -- A post has changed status and due_at since the summary was saved.
    ADD woken boolean NOT NULL DEFAULT false,
    -- The last batch freed the lease.
    ADD released boolean NOT NULL DEFAULT false,
    -- What it is found by for now: the signals that it waits for, and its labels with its resting states.
    ADD tags uuid[] NOT NULL DEFAULT '{}';
  CREATE TABLE turnloop_labels (run bigint REFERENCES turnloop_runs ON DELETE CASCADE, label uuid, PRIMARY KEY (run, label));
  CREATE TABLE turnloop_tags (run bigint REFERENCES turnloop_runs ON DELETE CASCADE, tag uuid, PRIMARY KEY (run, tag));
  -- Earlier batches that freed the lease. Their writers may still ask whether they were saved.
  CREATE TABLE turnloop_releases (run bigint REFERENCES turnloop_runs ON DELETE CASCADE, batch uuid, PRIMARY KEY (run, batch));
  CREATE TABLE turnloop_posts (
    seq bigint GENERATED ALWAYS AS IDENTITY,
    key text COLLATE "C",
    id text COLLATE "C",
    kind text NOT NULL,
    run_id text COLLATE "C",
    subject uuid NOT NULL,
    post text NOT NULL,
    PRIMARY KEY (key, id)
  );
  CREATE TABLE turnloop_post_ids (
    key text COLLATE "C", id text COLLATE "C", run_id text COLLATE "C", attempt uuid NOT NULL, PRIMARY KEY (key, id)
  );
  -- Sessions whose messages need a run, each with the agent that its oldest message is for.
  CREATE TABLE turnloop_unattended (seq bigint GENERATED ALWAYS AS IDENTITY, key text COLLATE "C" PRIMARY KEY, agent uuid);
  CREATE TABLE turnloop_snapshots (session text COLLATE "C" PRIMARY KEY, body text NOT NULL);
  -- The default compression takes longer than writing the text whole.
  ALTER TABLE turnloop_snapshots ALTER body SET STORAGE EXTERNAL;

  -- A role that could use the store before can use its new tables.
  DECLARE _grant record;
  BEGIN
    FOR _grant IN
      SELECT privilege_type AS privilege, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END AS role
      FROM pg_class, aclexplode(relacl) WHERE oid = 'turnloop_runs'::regclass
    LOOP
      EXECUTE format(
        'GRANT %s ON turnloop_labels, turnloop_tags, turnloop_releases, turnloop_posts, turnloop_post_ids,
         turnloop_unattended, turnloop_snapshots TO %s', _grant.privilege, _grant.role);
    END LOOP;
  END;`;

const hashOf = (text: string): string => `left(encode(sha256(convert_to(${text}, 'UTF8')), 'hex'), 32)::uuid`;

/**
 * jsonb refuses the escapes of NUL and of lone surrogates. So every escape is escaped once more, and each string then
 * parses to its escaped form. JSON text has no raw control characters, which lets two of them serve as placeholders.
 */
const PARSED_SUMMARY = String.raw`replace(replace(replace(replace(replace(summary,
  E'\\\\', chr(1)), E'\\"', chr(2)), E'\\', E'\\\\'), chr(1), E'\\\\\\\\'), chr(2), E'\\\\\\"')::jsonb`;

export const INDEXES: string = `
  WITH parsed AS MATERIALIZED (SELECT seq, ${PARSED_SUMMARY} AS run FROM turnloop_runs),
  labelled AS (
    INSERT INTO turnloop_labels
    SELECT seq, ${hashOf('key || chr(10) || value')} FROM parsed, jsonb_each_text(run -> 'metadata')
  )
  UPDATE turnloop_runs r SET
    agent = ${hashOf("run ->> 'agent'")},
    updated_at = (run ->> 'updatedAt')::float8,
    idle_since = CASE status WHEN 'running' THEN '-Infinity' ELSE (run ->> 'updatedAt')::float8 END,
    tags = ARRAY(
      SELECT ${hashOf('key || chr(10) || value || chr(10) || state')}
      FROM jsonb_each_text(run -> 'metadata'), unnest(ARRAY[status, CASE WHEN pending THEN 'pending' END]) state
      WHERE state IN ('interrupted', 'failed', 'cancelled', 'pending')
    ),
    due_at = CASE status
      WHEN 'ready' THEN (run ->> 'updatedAt')::float8
      WHEN 'interrupted' THEN (SELECT min((i ->> 'expiresAt')::float8) FROM jsonb_array_elements(run -> 'interruptions') i)
    END
  FROM parsed WHERE parsed.seq = r.seq;
  INSERT INTO turnloop_tags SELECT seq, unnest(tags) FROM turnloop_runs;

  CREATE INDEX turnloop_runs_by_agent ON turnloop_runs (agent, seq);
  CREATE INDEX turnloop_runs_by_age ON turnloop_runs (idle_since);
  CREATE INDEX turnloop_runs_due ON turnloop_runs (agent, due_at) WHERE due_at IS NOT NULL AND NOT has_driver;
  CREATE INDEX turnloop_labels_by_label ON turnloop_labels (label, run);
  CREATE INDEX turnloop_tags_by_tag ON turnloop_tags (tag, run);
  CREATE INDEX turnloop_post_ids_by_run ON turnloop_post_ids (run_id, key) WHERE run_id IS NOT NULL;
  CREATE INDEX turnloop_unattended_by_agent ON turnloop_unattended (agent, seq);`;
