-- Tables only. The functions and the view are in R__functions.sql, which runs next, in the same transaction.
-- Nothing here rewrites a table.

-- A node of version 1 that is still running can no longer read, write or purge: those functions come back changed.
drop function ${schema}.append, ${schema}.write, ${schema}.write_one, ${schema}.refusal, ${schema}.discard,
    ${schema}.take_lock, ${schema}.wait_for_lock, ${schema}.check_leases, ${schema}.abandoned, ${schema}.purge,
    ${schema}.claim_compaction, ${schema}.read_loose, ${schema}.compact, ${schema}.read_page, ${schema}.read_tails,
    ${schema}.beside, ${schema}.list_run, ${schema}.renew_ttl, ${schema}.describe, ${schema}.unexpired;
drop type ${schema}.stream_write;
drop view ${schema}.stream_head;

-- One that starts asks this, and would accept any higher number.
create or replace function ${schema}.schema_version() returns int language plpgsql as $$
begin
    raise 'this schema has been upgraded and needs a newer workflow-stream; upgrade this node';
end $$;

alter table ${schema}.stream
    alter id drop identity,             -- see new_id()
    drop essence,
    add first_era      bigint,          -- null while the stream has had only one
    add lease          interval,        -- how long it may go without a renewal
    add grace          interval,        -- how long it waits for another producer once abandoned
    add hand_overs     int not null default 0,
    add alone          boolean not null default false, -- created only because its run was idle
    add kept_from      bigint not null default 0, -- the chunks before it are trimmed
    add freed_to       bigint not null default 0, -- no segment starts before it
    add place          bigint,          -- in its run, if that is not its id; 0 until it has one. See create_stream()
    add retention      interval,        -- its own, in place of that of the node that ends it
    add retained_until timestamptz,     -- stamped when it ends
    add packed_chunks  int not null default 0, -- if not 0, its chunks are in stream_packed
    add packed_size    int not null default 0,
    add shard          int not null default 0;

-- The values that the shard columns take. Only distribute() changes them.
create function ${schema}.shards() returns int[] language sql immutable as $$ select '{0}'::int[] $$;

alter table ${schema}.stream_segment add shard int not null default 0;
alter table ${schema}.stream_sender add shard int not null default 0;

-- The segments of streams that their producer has packed at their end.
create table ${schema}.stream_packed (
    stream_id   bigint not null,
    first_index bigint not null,
    end_offset  bigint not null,
    shard       int    not null,
    chunk_count int    not null,
    byte_size   int    not null,
    data        bytea  not null,
    primary key (stream_id, first_index)
) with (toast_tuple_target = 8160);

alter table ${schema}.stream_packed alter data set storage external;

-- Always empty. A write to it has Citus commit a caller's transaction in two phases, even if only one worker is in it.
create table ${schema}.stream_two_phase ();

-- The roles that may use the segments may use these too.
do $$
declare
    granted record;
begin
    for granted in
        select a.privilege_type, case when a.grantee = 0 then 'public' else a.grantee::regrole::text end as role
        from pg_class c, aclexplode(c.relacl) a where c.oid = '${schema}.stream_segment'::regclass
    loop
        execute format('grant %s on ${schema}.stream_packed to %s', granted.privilege_type, granted.role);
    end loop;
end $$;

alter table ${schema}.stream rename lease_until to renewed_at; -- only whether it changes matters

-- Repacking deletes nearly every row that a pipe inserts, which is more than autovacuum clears at its default pace.
alter table ${schema}.stream_segment set (autovacuum_vacuum_cost_limit = 2000);

drop index ${schema}.stream_by_end;

-- An old snapshot cannot see a rival, but it still collides with it here.
create unique index stream_alone_in_run on ${schema}.stream (run) where alone and state = 'OPEN';

-- Each group has a subscription, and a row for each event that it has yet to handle. The channel's group is ''.
alter table ${schema}.stream_subscription
    drop singleton,
    add group_name text collate "C" not null default '',
    add shard int not null default 0,
    add primary key (group_name);

alter table ${schema}.stream_event
    drop constraint stream_event_pkey,
    add group_name text collate "C" not null default '',
    add shard int not null default 0,
    add primary key (stream_id, group_name);

drop index ${schema}.stream_event_due;
create index stream_event_due on ${schema}.stream_event (group_name, due_at);

-- On an expression, so that no plan takes stream_by_run in their place and reads the whole run.
drop index ${schema}.stream_open_by_run;
create index stream_open_by_run on ${schema}.stream (coalesce(run, '')) where state = 'OPEN';
create index stream_placed on ${schema}.stream (coalesce(run, ''), place, id) where place is not null;

create type ${schema}.stream_outcome as (
    verdict   text,   -- DONE, REPEATED, BUSY, KIND, MISSING, ENDED, or the name of a conflict
    head      text,   -- see describe()
    number    bigint, -- the sender's highest number, or for a conflict the value that would have fitted
    displaced bigint  -- the token of a producer that has lost the stream
);
