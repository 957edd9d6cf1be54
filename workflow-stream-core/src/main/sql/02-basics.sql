-- Shards, eras, locks and times, which every other topic uses.

-- The same as comparing two shards, but plain PostgreSQL plans it away. Citus then needs its slower planner, which it
-- does anyway for a join or a subquery.
create or replace function ${schema}.same_shard(one int, other int) returns boolean language sql immutable as $$
    select ${schema}.shards() = '{0}' or one = other
$$;

-- Locks are the server's own, so a writer makes sure that the shard is on this server, and keeps it from moving.
-- False if a move has it locked for longer than wait_millis.
--
-- The script of version 2 checks no version. It lacks this default, and PostgreSQL refuses to remove one, so that script
-- fails here and cannot put its functions back.
create or replace function ${schema}.hold_distributed(at_shard int, wait_millis int default 0) returns boolean
language plpgsql set lock_timeout = 0 as $$
begin
    if at_shard <> all (${schema}.shards()) then
        raise 'this schema has been distributed since this node started; restart the node';
    end if;
    perform set_config('lock_timeout', greatest(wait_millis, 1)::text, true);
    delete from ${schema}.stream s where s.shard = at_shard and s.id = 0; -- There is no such row, but Citus takes its lock.
    if not exists (select from pg_dist_placement p join pg_dist_local_group using (groupid)
                   where p.shardid = get_shard_id_for_distribution_column('${schema}.stream', at_shard)) then
        raise 'shard % has just moved, or Citus did not pass the call to its worker', at_shard
        using errcode = 'serialization_failure';
    end if;
    return true;
exception when lock_not_available then
    return false;
end $$;

create or replace function ${schema}.hold_shard(at_shard int, wait_millis int default 0) returns boolean language sql as $$
    select ${schema}.shards() = '{0}' or ${schema}.hold_distributed(at_shard, wait_millis)
$$;

-- Changes whenever the database may have lost commits: with another server, with a restart, and with a restore.
create or replace function ${schema}.era() returns bigint language sql stable as $$
    select (date_part('epoch', pg_postmaster_start_time()) * 1000000)::bigint
        + pg_relation_filenode('${schema}.stream')::bigint
$$;

-- A stream's era as readers know it. The first is always 1, so that a position need not name it.
create or replace function ${schema}.era_tag(first_era bigint, era bigint) returns bigint language sql immutable as $$
    select case when first_era is null then 1 else era end
$$;

-- lock_key() stays as V1 or an earlier script defined it. It hashes the schema's name as it was spelled then, with or without
-- quotes, and a writer with another spelling would not see the locks of those that are running.

create or replace function ${schema}.place_lock(run_name text) returns bigint language sql immutable as $$
    select ${schema}.lock_key(run_name || '//')
$$;

create or replace function ${schema}.unexpired(expires_at timestamptz, retained_until timestamptz)
returns boolean language sql stable as $$
    select coalesce(least(expires_at, retained_until) > statement_timestamp(), true)
$$;

-- A sum that is immutable, since it ignores the session's time zone.
create or replace function ${schema}.later(t timestamptz, span interval) returns timestamptz language sql immutable as $$
    select timezone('UTC', timezone('UTC', t) + span)
$$;

-- What media types are compared by.
create or replace function ${schema}.essence(media_type text) returns text language sql immutable as $$
    select lower(btrim(split_part(media_type, ';', 1)) collate "C")
$$;

-- A renewal grants a twentieth more than the TTL, so that a busy stream is not renewed by every call.
create or replace function ${schema}.renewed(idle_ttl interval) returns timestamptz language sql stable as $$
    select statement_timestamp() + idle_ttl * 1.05
$$;

create or replace function ${schema}.needs_renewal(expires_at timestamptz, idle_ttl interval)
returns boolean language sql stable as $$
    select coalesce(expires_at < statement_timestamp() + idle_ttl, false)
$$;

create or replace function ${schema}.needs_compaction(compact_at timestamptz, loose_chunks bigint)
returns boolean language sql immutable as $$
    select compact_at is null and loose_chunks >= 1024
$$;

create or replace function ${schema}.millis(t timestamptz) returns bigint language sql stable as $$
    select (date_part('epoch', t) * 1000)::bigint
$$;

-- Changes with each renewal of a lease. keep_leases() says which are stamped and which are counted.
create or replace function ${schema}.renewal(renewed_at timestamptz, counted bigint) returns bigint language sql stable as $$
    select coalesce(${schema}.millis(renewed_at), 0) + coalesce(counted, 0)
$$;
