-- The functions and the view. This script runs under live traffic, and the nodes of the last release go on calling what
-- it defines. CONTRIBUTING.md has the rules for changing it.
--
-- Every write to a stream happens under that name's advisory lock, so commit order is index order.
--
-- The functions that a node calls pin their planner settings: each statement is a few index probes at any table size,
-- and a plan that was cached while the tables were empty must not turn into a scan when they are full.
--
-- Each call is for one shard, which holds whole runs. Plain PostgreSQL has only shard 0. On Citus a call runs on the
-- worker that has its shard, as long as these rules are kept:
--   * A node calls "select f(shard, ...)" or "select ... from f(shard, ...)", with no WHERE and no join.
--   * Every table in a statement is filtered by the shard, and every function that touches a table is plpgsql.
--   * No WITH changes data, and an UPDATE takes whatever is not immutable, such as the time, from variables.

-- States the schema's version, which is Migrations.VERSION, and the oldest version whose nodes may run on it.
do $$
declare
    version constant int := 3;
    oldest constant int := 2;
    installed int;
begin
    -- Takes turns with other runs of this script, and with distribute(). No read or write waits for these locks.
    lock table ${schema}.stream in row exclusive mode;
    perform pg_advisory_xact_lock(${schema}.lock_key('/schema'));
    if to_regprocedure('${schema}.stream_schema_versions()') is not null then
        execute 'select version from ${schema}.stream_schema_versions()' into installed;
    end if;
    if installed > version then
        raise 'the schema has version %, so the functions of version % must not replace its own', installed, version;
    end if;
    execute format('create or replace function ${schema}.stream_schema_versions(out version int, out oldest int) '
                   'language sql stable as %L', format('select %s, %s', version, oldest));
    -- Nodes of version 2 ask only this one, and start only if it is 2.
    execute format('create or replace function ${schema}.stream_schema_version() returns int language sql immutable as %L',
                   format('select %s', oldest));
end $$;

-- Replacing the view would stop every call that uses its row type, so a V script that changes the view must drop it.
-- Citus would look for this view's segments in every shard, so the functions spell out the join.
do $$
begin
    if to_regclass('${schema}.stream_head') is null then
        create view ${schema}.stream_head as
        select s.*,
               coalesce(t.first_index + t.chunk_count, s.packed_chunks) as next_index,
               coalesce(t.end_offset, s.packed_size) as size,
               t.first_index as tail_index,
               t.appended_at
        from ${schema}.stream s
        left join lateral (
            select g.first_index, g.chunk_count, g.end_offset, g.appended_at from ${schema}.stream_segment g
            where g.shard = s.shard and g.stream_id = s.id order by g.first_index desc limit 1) t on true;
    end if;
end $$;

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

-- Changes whenever the database may have lost commits: with another server or run of it, and with a restore.
create or replace function ${schema}.era() returns bigint language sql stable as $$
    select (date_part('epoch', pg_postmaster_start_time()) * 1000000)::bigint
        + pg_relation_filenode('${schema}.stream')::bigint
$$;

-- A stream's era as readers know it. The first is always 1, so that a position need not name it.
create or replace function ${schema}.era_tag(first_era bigint, era bigint) returns bigint language sql immutable as $$
    select case when first_era is null then 1 else era end
$$;

-- lock_key() stays as V1 or an earlier run defined it. It hashes the schema's name as it was spelled then, with or without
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

-- A head travels as one value, so that the segment rows beside it carry one null and not fifteen.
create or replace function ${schema}.describe(h ${schema}.stream_head) returns text language sql stable as $$
    select json_build_array(
        h.id, h.name, h.media_type, h.kind, h.state, h.reason, h.next_index, h.size, ${schema}.millis(h.created_at),
        ${schema}.millis(greatest(h.created_at, h.appended_at, h.ended_at)), ${schema}.millis(h.ended_at),
        ${schema}.millis(h.expires_at), (date_part('epoch', h.idle_ttl) * 1000)::bigint,
        h.state = 'OPEN' and h.producer is not null, ${schema}.needs_renewal(h.expires_at, h.idle_ttl),
        h.era, h.past_eras, h.first_era, h.kept_from)::text
$$;

-- Reading. Stable functions, so that each sees one snapshot.

-- All nulls if there is no such stream.
create or replace function ${schema}.head_of(at_shard int, stream_name text, out h ${schema}.stream_head)
language plpgsql stable as $$
begin
    select s.*, coalesce(t.first_index + t.chunk_count, s.packed_chunks), coalesce(t.end_offset, s.packed_size),
           t.first_index, t.appended_at
    into h from ${schema}.stream s left join lateral (
        select g.first_index, g.chunk_count, g.end_offset, g.appended_at from ${schema}.stream_segment g
        where ${schema}.same_shard(g.shard, at_shard) and g.stream_id = s.id order by g.first_index desc limit 1) t on true
    where ${schema}.same_shard(s.shard, at_shard) and s.name = stream_name;
end $$;

create or replace function ${schema}.heads_of(at_shard int, ids bigint[]) returns setof ${schema}.stream_head
language plpgsql stable as $$
begin
    return query
    select s.*, coalesce(t.first_index + t.chunk_count, s.packed_chunks), coalesce(t.end_offset, s.packed_size),
           t.first_index, t.appended_at
    from ${schema}.stream s left join lateral (
        select g.first_index, g.chunk_count, g.end_offset, g.appended_at from ${schema}.stream_segment g
        where g.shard = at_shard and g.stream_id = s.id order by g.first_index desc limit 1) t on true
    where s.shard = at_shard and s.id = any (ids);
end $$;

-- The head, with the resolved start in first_index, then the segments from the one that holds the start.
-- Small segments travel end to end in one row, with the first index of the farthest: a row costs more than a token does.
create or replace function ${schema}.read_page(
    at_shard int, stream_name text, start bigint, backwards boolean, max_segments int, max_chunks int, max_bytes bigint,
    guess boolean)
returns table (first_index bigint, data bytea, head text) language plpgsql stable
set enable_seqscan = off set enable_bitmapscan = off set jit = off set max_parallel_workers_per_gather = 0 as $$
declare
    h ${schema}.stream_head := ${schema}.head_of(at_shard, stream_name);
    anchor_size int;
    index_limit bigint;
    offset_limit bigint;
begin
    if h.id is null or not ${schema}.unexpired(h.expires_at, h.retained_until) then
        return;
    end if;
    start := case when start < 0 then greatest(h.kept_from, h.next_index + start) else start end;
    start := case when backwards then least(start, h.next_index - 1) else start end;
    first_index := start;
    head := ${schema}.describe(h);
    return next;
    if max_segments = 0 or start < h.kept_from or start >= h.next_index then
        return;
    end if;
    if h.packed_chunks > 0 then
        select g.first_index, g.data, null, g.byte_size, g.end_offset
        into first_index, data, head, anchor_size, offset_limit from ${schema}.stream_packed g
        where g.shard = at_shard and g.stream_id = h.id and g.first_index <= start order by g.first_index desc limit 1;
    else
        select g.first_index, g.data, null, g.byte_size, g.end_offset
        into first_index, data, head, anchor_size, offset_limit from ${schema}.stream_segment g
        where g.shard = at_shard and g.stream_id = h.id and g.first_index <= start order by g.first_index desc limit 1;
    end if;
    if guess and anchor_size > max_bytes then
        return;
    end if;
    return next;
    if max_segments = 1 then
        return;
    end if;
    index_limit := case when backwards then greatest(start + 1 - max_chunks, h.kept_from) else start + max_chunks end;
    offset_limit := case when backwards then offset_limit - max_bytes else offset_limit - anchor_size + max_bytes end;
    if h.packed_chunks > 0 then -- It has only a few.
        return query
        select g.first_index, g.data, null from ${schema}.stream_packed g
        where g.shard = at_shard and g.stream_id = h.id and case when backwards
            then g.first_index < read_page.first_index and g.first_index + g.chunk_count > index_limit
                and g.end_offset - g.byte_size >= offset_limit
            else g.first_index > read_page.first_index and g.first_index < index_limit and g.end_offset <= offset_limit end
        order by abs(g.first_index - start) limit max_segments - 1;
        return;
    end if;
    -- The same segments either way, nearest first. Citus cannot inline a function, and one that is called costs a tenth.
    if anchor_size < 2048 then
        return query
        select case when backwards then min(b.first_index) else max(b.first_index) end,
               string_agg(b.data, '' order by abs(b.first_index - start)), null
        from (
            select p.first_index, p.data from (
                select g.first_index, g.data, g.end_offset from ${schema}.stream_segment g
                where not backwards and ${schema}.same_shard(g.shard, at_shard) and g.stream_id = h.id
                  and g.first_index > read_page.first_index and g.first_index < index_limit
                order by g.first_index limit max_segments - 1) p
            where p.end_offset <= offset_limit
            union all
            select p.first_index, p.data from (
                select g.first_index, g.chunk_count, g.data, g.end_offset - g.byte_size as offset_before
                from ${schema}.stream_segment g
                where backwards and ${schema}.same_shard(g.shard, at_shard) and g.stream_id = h.id
                  and g.first_index < read_page.first_index
                order by g.first_index desc limit max_segments - 1) p
            where p.first_index + p.chunk_count > index_limit and p.offset_before >= offset_limit) b;
    else
        return query
        select p.first_index, p.data, null::text from (
            select g.first_index, g.data, g.end_offset from ${schema}.stream_segment g
            where not backwards and ${schema}.same_shard(g.shard, at_shard) and g.stream_id = h.id
              and g.first_index > read_page.first_index and g.first_index < index_limit
            order by g.first_index limit max_segments - 1) p
        where p.end_offset <= offset_limit
        union all
        select p.first_index, p.data, null::text from (
            select g.first_index, g.chunk_count, g.data, g.end_offset - g.byte_size as offset_before
            from ${schema}.stream_segment g
            where backwards and ${schema}.same_shard(g.shard, at_shard) and g.stream_id = h.id
              and g.first_index < read_page.first_index
            order by g.first_index desc limit max_segments - 1) p
        where p.first_index + p.chunk_count > index_limit and p.offset_before >= offset_limit;
    end if;
end $$;

-- What is new in many followed streams; an id of 0 asks whether the name exists yet. An unchanged stream has no row.
-- A changed one has a row with its head, null if it is gone, and rows for its new segments while max_bytes lasts.
create or replace function ${schema}.read_tails(
    at_shard int, names text[], ids bigint[], eras bigint[], next_indexes bigint[], max_bytes bigint)
returns table (entry int, first_index bigint, data bytea, head text) language plpgsql stable
set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
begin
    return query
    with changed as materialized (
        select e.entry, e.id, e.next_index, h.head,
               case when h.id = e.id and h.kept_from <= e.next_index then h.next_index end as end_index
        from (select generate_series(1, cardinality(ids)) as entry, unnest(names) as name, unnest(ids) as id,
                     unnest(eras) as era, unnest(next_indexes) as next_index) e
        left join lateral (
            select x.id, x.next_index, x.kept_from,
                   case when x.id <> e.id or ${schema}.era_tag(x.first_era, x.era) <> e.era
                            or x.next_index <> e.next_index or x.state <> 'OPEN'
                        then ${schema}.describe(x) end as head
            from (select s.*, coalesce(t.first_index + t.chunk_count, s.packed_chunks) as next_index,
                         coalesce(t.end_offset, s.packed_size), t.first_index, t.appended_at
                  from ${schema}.stream s left join lateral (
                      select g.first_index, g.chunk_count, g.end_offset, g.appended_at from ${schema}.stream_segment g
                      where g.shard = at_shard and g.stream_id = s.id order by g.first_index desc limit 1) t on true) x
            where x.shard = at_shard and x.name = e.name and ${schema}.unexpired(x.expires_at, x.retained_until) limit 1) h on true
        where h.head is not null or (h.id is null and e.id <> 0))
    select c.entry, null::bigint, null::bytea, c.head from changed c
    union all
    select n.entry, n.first_index, n.data, null from (
        select c.entry, g.first_index, g.data,
               sum(g.byte_size + 128) over (rows between unbounded preceding and 1 preceding) as bytes_before
        from changed c cross join lateral (
            select g.first_index, g.data, g.byte_size from ${schema}.stream_segment g
            where g.shard = at_shard and g.stream_id = c.id and g.first_index >= c.next_index and g.first_index < c.end_index
            order by g.first_index limit 256) g) n
    where coalesce(n.bytes_before, 0) < max_bytes;
end $$;

-- In no order, the newest streams before an id: those of a run, or of every run if it is null.
create or replace function ${schema}.list_streams(at_shard int, run_name text, before_id bigint, max_streams int)
returns setof text language plpgsql stable
set enable_seqscan = off set enable_bitmapscan = off set enable_sort = off set jit = off as $$
declare
    ids bigint[];
begin
    if run_name is null then
        ids := array(select s.id from ${schema}.stream s
                     where s.shard = at_shard and s.id < before_id and s.state <> 'DELETED'
                       and ${schema}.unexpired(s.expires_at, s.retained_until)
                     order by s.id desc limit max_streams);
    else -- Ordered by both columns of the run's index, which the primary key cannot offer.
        ids := array(select s.id from ${schema}.stream s
                     where s.shard = at_shard and s.run >= run_name and (s.run, s.id) < (run_name, before_id)
                       and ${schema}.unexpired(s.expires_at, s.retained_until)
                     order by s.run desc, s.id desc limit max_streams);
    end if;
    return query select ${schema}.describe(h) from ${schema}.heads_of(at_shard, ids) h;
end $$;

create or replace function ${schema}.renew_ttl(at_shard int, stream_id bigint) returns void language plpgsql
set enable_seqscan = off as $$
declare
    expiry timestamptz;
begin
    select ${schema}.renewed(s.idle_ttl) into expiry from ${schema}.stream s
    where s.shard = at_shard and s.id = stream_id and s.expires_at > statement_timestamp() for no key update skip locked;
    if found then
        update ${schema}.stream s set expires_at = expiry where s.shard = at_shard and s.id = stream_id;
    end if;
end $$;

-- Whether a failover or a restore has lost the creation of a stream. A deleted one keeps its row until forgotten_at().
create or replace function ${schema}.forgotten_at(id bigint) returns timestamptz language sql stable as $$
    select to_timestamp(least(id / 1000000, 9000000000) + 3600)
$$;

-- Also true of a live stream: its producer may have created it again since the caller found it missing.
create or replace function ${schema}.was_lost(at_shard int, stream_id bigint) returns boolean language plpgsql stable
set enable_seqscan = off as $$
begin
    return ${schema}.forgotten_at(stream_id) - statement_timestamp() between interval '0' and interval '2 hours'
        and not exists (select from ${schema}.stream s where s.shard = at_shard and s.id = stream_id
                        and (s.name is null or not ${schema}.unexpired(s.expires_at, s.retained_until)));
end $$;

-- The plain append, for a group of streams in one statement: one segment each, where the stream's row needs no change.
-- It decides nothing: an entry that it does not return is untouched, and goes to run_commands().
-- Each that it returns is [entry, stream id, first index, size before, era].
create or replace function ${schema}.append_segments(
    at_shard int, names text[], kinds int[], types text[], tokens bigint[], at_indexes bigint[], counts int[], sizes int[],
    starts int[], payload bytea, out stored bigint[])
language plpgsql set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
declare
    this_era bigint := ${schema}.era();
begin
    if current_setting('transaction_isolation') <> 'read committed' or not ${schema}.hold_shard(at_shard) then
        return;
    end if;
    -- The locks come first, so that the next statement's snapshot has every earlier append.
    for i in 1 .. cardinality(names) loop
        if not pg_try_advisory_xact_lock(${schema}.lock_key(names[i])) then
            names[i] := null;
        end if;
    end loop;
    stored := array(
        select array[e.i, h.id, h.next_index, h.size, h.era_tag]
        from (select generate_subscripts(names, 1) as i) e
        cross join lateral (
            select s.id, s.state, s.kind, s.producer, s.expires_at, s.idle_ttl, s.compact_at, s.compacted_to, s.era,
                   s.media_type, ${schema}.era_tag(s.first_era, s.era),
                   coalesce(t.first_index + t.chunk_count, 0) as next_index, coalesce(t.end_offset, 0) as size
            from ${schema}.stream s left join lateral (
                select g.first_index, g.chunk_count, g.end_offset from ${schema}.stream_segment g
                where ${schema}.same_shard(g.shard, at_shard) and g.stream_id = s.id order by g.first_index desc limit 1) t on true
            where ${schema}.same_shard(s.shard, at_shard) and s.name = names[e.i] limit 1) h
        where h.state = 'OPEN' and h.kind & kinds[e.i] <> 0
          and coalesce(h.producer = tokens[e.i], tokens[e.i] = 0 and h.era = this_era)
          and (at_indexes[e.i] < 0 or at_indexes[e.i] = h.next_index)
          and (types[e.i] is null or types[e.i] = h.media_type or types[e.i] = ${schema}.essence(h.media_type))
          and (h.expires_at is null or h.expires_at > statement_timestamp() + coalesce(h.idle_ttl, '0'))
          and not ${schema}.needs_compaction(h.compact_at, h.next_index - h.compacted_to));
    insert into ${schema}.stream_segment
    select stored[a.n][2], stored[a.n][3], stored[a.n][4] + sizes[a.i], statement_timestamp(), counts[a.i], sizes[a.i],
           substring(payload from starts[a.i] for starts[a.i + 1] - starts[a.i]), at_shard
    from (select n, stored[n][1]::int as i from (select generate_subscripts(stored, 1) as n) s) a;
end $$;

-- The steps that commands are made of. Their caller holds the stream's lock.

-- The SET clause keeps lock_timeout from leaking into the caller's transaction.
create or replace function ${schema}.wait_for_lock(key bigint, wait_millis int) returns boolean language plpgsql
set lock_timeout = 0 as $$
begin
    perform set_config('lock_timeout', wait_millis::text, true);
    perform pg_advisory_xact_lock(key);
    return true;
exception when lock_not_available then
    return false;
end $$;

create or replace function ${schema}.take_lock(name text, wait_millis int) returns boolean language sql as $$
    select pg_try_advisory_xact_lock(${schema}.lock_key(name))
        or (wait_millis > 0 and ${schema}.wait_for_lock(${schema}.lock_key(name), wait_millis))
$$;

-- Under REPEATABLE READ the snapshot may be older than the lock. This raises a serialization failure if the stream's
-- row has changed since, or its tail has moved.
create or replace function ${schema}.require_current(h ${schema}.stream_head) returns void language plpgsql as $$
begin
    perform from ${schema}.stream s where s.shard = h.shard and s.id = h.id for share;
    insert into ${schema}.stream_segment values (h.id, h.next_index, 0, statement_timestamp(), 0, 0, '', h.shard)
    on conflict do nothing;
    delete from ${schema}.stream_segment g where g.shard = h.shard and g.stream_id = h.id and g.first_index = h.next_index;
end $$;

-- Microseconds since 1970, which stay below 2^53. A counter would be set back by a restore, and use an id twice.
-- Each shard has its own remainder, so no two share an id, and an id tells where its stream is.
create or replace function ${schema}.new_id(at_shard int) returns bigint language plpgsql as $$
declare
    step int := cardinality(${schema}.shards());
    by_clock bigint := (date_part('epoch', clock_timestamp()) * 1000000)::bigint / step * step + at_shard % step;
    next_id bigint := (select s.id from ${schema}.stream s where s.shard = at_shard order by s.id desc limit 1) + step;
begin
    if next_id is null or next_id < by_clock then
        return by_clock;
    end if;
    -- The clock has stepped back. The lock steps over ids that open transactions have taken.
    while not pg_try_advisory_xact_lock(${schema}.lock_key('/' || next_id)) loop
        next_id := next_id + step;
    end loop;
    return next_id;
end $$;

create or replace function ${schema}.open_stream_in(at_shard int, run_name text) returns text language plpgsql stable as $$
declare
    its_name text := (select s.name from ${schema}.stream s where s.shard = at_shard and coalesce(s.run, '') = run_name
                      and s.state = 'OPEN' and ${schema}.unexpired(s.expires_at, null) limit 1);
begin
    return case when its_name is not null then ${schema}.describe(${schema}.head_of(at_shard, its_name)) end;
end $$;

-- Refuses a creation that needs its run to be idle, if it is not.
create or replace function ${schema}.run_refusal(at_shard int, run_name text, wait_millis int, out o ${schema}.stream_outcome)
language plpgsql as $$
begin
    -- No stream's name ends in a slash, so this lock is the run's alone.
    if not ${schema}.take_lock(run_name || '/', wait_millis) then
        o.verdict := 'BUSY';
        return;
    end if;
    o.head := ${schema}.open_stream_in(at_shard, run_name);
    if o.head is not null then
        o.verdict := 'RUN_BUSY';
    else
        update ${schema}.stream s set alone = false -- Any that is still open has expired.
        where s.shard = at_shard and coalesce(s.run, '') = run_name and s.state = 'OPEN';
    end if;
end $$;

-- Creates the stream of an append or a claim, or returns why not. One that is created again has an era of no server.
--
-- A run's followers take its streams in the order of their places, which must be commit order. An id will do as a place
-- if it is taken under the run's place_lock(). A creation never waits for that lock, and only a group commit, which has
-- no wait_millis, may hold it: a caller's transaction could last long. Other streams are left to place_streams().
create or replace function ${schema}.create_stream(at_shard int, c jsonb, wait_millis int, out o ${schema}.stream_outcome)
language plpgsql as $$
declare
    run_name text := split_part(c ->> 'stream', '/', 1);
    lost_id bigint := c ->> 'id';
    is_alone boolean := c ? 'alone' and lost_id is null;
    ttl interval := c ->> 'idleTtl';
    expiry timestamptz := coalesce((c ->> 'expiresAt')::timestamptz, ${schema}.renewed(ttl));
    in_order boolean := wait_millis = 0 and lost_id is null
        and current_setting('transaction_isolation') = 'read committed';
    its_era bigint := case when lost_id is null then ${schema}.era() else 0 end;
    its_id bigint;
begin
    if is_alone then
        o := ${schema}.run_refusal(at_shard, run_name, wait_millis);
    end if;
    if in_order then
        in_order := pg_try_advisory_xact_lock(${schema}.place_lock(run_name));
    end if;
    while o.verdict is null loop
        its_id := coalesce(lost_id, ${schema}.new_id(at_shard));
        insert into ${schema}.stream (
            shard, id, name, run, media_type, kind, idle_ttl, expires_at, purge_at, alone, era, producer, lease, grace,
            retention, place)
        values (at_shard, its_id, c ->> 'stream', run_name, c ->> 'mediaType', (c ->> 'kind')::int, ttl, expiry, expiry,
                is_alone, its_era, (c ->> 'token')::bigint, (c ->> 'lease')::interval, (c ->> 'grace')::interval,
                (c ->> 'retention')::interval, case when not in_order then 0 end)
        on conflict do nothing;
        exit when found; -- Otherwise another stream got the same microsecond.
        o.verdict := case when lost_id is not null then 'MISSING' end;
    end loop;
end $$;

-- The database may have lost chunks that readers have seen. Whoever would put other bytes at their indexes leaves a mark.
create or replace function ${schema}.begin_era(h ${schema}.stream_head) returns void language plpgsql as $$
declare
    this_era bigint := ${schema}.era();
    eras jsonb := coalesce(h.past_eras, '{}') || jsonb_build_object(h.era, h.next_index);
begin
    if h.era <> this_era then
        update ${schema}.stream s set era = this_era, first_era = coalesce(s.first_era, s.era), past_eras = eras
        where s.shard = h.shard and s.id = h.id;
    end if;
end $$;

-- Each segment is [chunks, uncompressed bytes, start in the payload, length there]. Packed ones begin at index 0.
create or replace function ${schema}.add_segments(h ${schema}.stream_head, segments jsonb, payload bytea, packed boolean)
returns void language plpgsql as $$
declare
    g jsonb;
    data bytea;
    at_index bigint := case when packed then 0 else h.next_index end;
    size bigint := case when packed then 0 else h.size end;
begin
    for i in 0 .. jsonb_array_length(segments) - 1 loop
        g := segments -> i;
        data := substring(payload from (g -> 2)::int for (g -> 3)::int);
        size := size + (g -> 1)::int;
        if packed then
            insert into ${schema}.stream_packed values (h.id, at_index, size, h.shard, (g -> 0)::int, (g -> 1)::int, data);
        else
            insert into ${schema}.stream_segment
            values (h.id, at_index, size, statement_timestamp(), (g -> 0)::int, (g -> 1)::int, data, h.shard);
        end if;
        at_index := at_index + (g -> 0)::int;
    end loop;
end $$;

-- Ends a stream, stamps the retention on it and stores its event for each group.
create or replace function ${schema}.finish(
    h ${schema}.stream_head, end_state text, why text, retention interval, packed boolean default false)
returns void language plpgsql as $$
declare
    moment timestamptz := statement_timestamp();
    retained timestamptz := moment + coalesce(h.retention, retention);
    expiry timestamptz := coalesce(${schema}.renewed(h.idle_ttl), h.expires_at);
    subscriber text;
begin
    update ${schema}.stream s
    set state = end_state, reason = why, ended_at = moment, expires_at = expiry, retained_until = retained,
        purge_at = least(s.purge_at, retained),
        packed_chunks = case when packed then h.next_index else 0 end,
        packed_size = case when packed then h.size else 0 end,
        compacted_to = case when packed then h.next_index else s.compacted_to end,
        compact_at = case when packed then null when h.tail_index - s.compacted_to >= 8 then moment else s.compact_at end
    where s.shard = h.shard and s.id = h.id;
    for subscriber in
        select u.group_name from ${schema}.stream_subscription u
        where u.shard = h.shard and u.group_name >= '' and u.expires_at > moment
          and u.group_name not like 'workflow-stream::%' -- EndedEvents.MODULE_GROUP
    loop
        insert into ${schema}.stream_event (shard, group_name, stream_id, name, state, reason)
        values (h.shard, subscriber, h.id, h.name, end_state, why);
    end loop;
end $$;

-- Frees the name and leaves the rest to purge().
create or replace function ${schema}.discard(at_shard int, stream_id bigint) returns void language plpgsql as $$
begin
    update ${schema}.stream s
    set name = null, run = null, state = 'DELETED', reason = null, order_key = null, compact_at = null,
        compacted_to = 0, purge_at = statement_timestamp()
    where s.shard = at_shard and s.id = stream_id;
end $$;

-- The rare conditions of an append.

create or replace function ${schema}.has_options(h ${schema}.stream_head, c jsonb) returns boolean language sql stable as $$
    select ${schema}.essence(h.media_type) = ${schema}.essence(c ->> 'mediaType')
        and h.idle_ttl is not distinct from (c ->> 'idleTtl')::interval
        and (h.idle_ttl is not null or h.expires_at is not distinct from (c ->> 'expiresAt')::timestamptz)
        and (not c ? 'retention' or h.retention is not distinct from (c ->> 'retention')::interval)
$$;

-- Whether a sender's batch is the next one (no verdict), a repeat or out of turn.
create or replace function ${schema}.check_sender(h ${schema}.stream_head, c jsonb, out o ${schema}.stream_outcome)
language plpgsql as $$
declare
    its_epoch bigint := c ->> 'epoch';
    its_number bigint := c ->> 'number';
    p ${schema}.stream_sender;
begin
    select * into p from ${schema}.stream_sender x
    where x.shard = h.shard and x.stream_id = h.id and x.sender = c ->> 'sender';
    if its_epoch = p.epoch and (its_number = p.number and p.ended or its_number <= p.number and h.state = 'OPEN') then
        o := row('REPEATED', null, p.number, null);
    elsif its_epoch < p.epoch then
        o := row('SENDER_EPOCH', null, p.epoch, null);
    elsif its_epoch = p.epoch and its_number <> p.number + 1 then
        o := row('SENDER_NUMBER', null, p.number + 1, null);
    elsif its_epoch is distinct from p.epoch and its_number <> 0 then
        o := row('SENDER_NUMBER', null, case when p.epoch is null then 0 end, null); -- none for a bad new epoch
    end if;
end $$;

-- Records what an append changes besides the chunks.
create or replace function ${schema}.note_append(h ${schema}.stream_head, c jsonb) returns void language plpgsql as $$
declare
    expiry timestamptz := coalesce(${schema}.renewed(h.idle_ttl), h.expires_at);
    due timestamptz := case when ${schema}.needs_compaction(h.compact_at, h.next_index - h.compacted_to)
                            then statement_timestamp() end;
begin
    if c ? 'sender' then
        insert into ${schema}.stream_sender
        values (h.id, c ->> 'sender', (c ->> 'epoch')::bigint, (c ->> 'number')::bigint, c ? 'completes', h.shard)
        on conflict on constraint stream_sender_pkey
        do update set epoch = excluded.epoch, number = excluded.number, ended = excluded.ended;
    end if;
    if c ? 'orderKey' or due is not null or ${schema}.needs_renewal(h.expires_at, h.idle_ttl) then
        update ${schema}.stream s
        set order_key = coalesce(decode(c ->> 'orderKey', 'hex'), s.order_key), expires_at = expiry,
            compact_at = coalesce(due, s.compact_at)
        where s.shard = h.shard and s.id = h.id;
    end if;
end $$;

-- Makes a module's change that travels with a command, and returns its verdict. See Rider.java.
create or replace function ${schema}.ride(at_shard int, c jsonb, out verdict text) language plpgsql as $$
begin
    execute format('select ${schema}.%I($1, $2, $3, $4)', c ->> 'rider')
    into verdict using at_shard, c ->> 'stream', c -> 'argument', c ? 'id';
end $$;

-- The commands. Each gets its stream's head and its own fields, which Command.java lists. One that returns no verdict
-- is done, and one that returns any has changed nothing.

create or replace function ${schema}.append_command(
    at_shard int, h ${schema}.stream_head, c jsonb, payload bytea, wait_millis int, retention interval,
    out o ${schema}.stream_outcome) language plpgsql as $$
declare
    token bigint := c ->> 'token';
    at_index bigint := c ->> 'at';
    sender ${schema}.stream_outcome;
begin
    if c ? 'sender' then
        sender := ${schema}.check_sender(h, c);
    end if;
    o.verdict := case
        when h.id is null and not c ? 'mediaType' then 'MISSING'
        when h.id is not null and c ? 'createOnly' then
            case when ${schema}.has_options(h, c) then 'REPEATED' else 'OPTIONS' end
        when token <> coalesce(h.producer, 0) then 'PRODUCER'
        when at_index < h.next_index then 'INDEX'
        when sender.verdict = 'REPEATED' then 'REPEATED'
        when h.state <> 'OPEN' then
            case when c ? 'completes' and c -> 'segments' = '[]' and not c ? 'sender' then 'REPEATED' else 'ENDED' end
        when token is null and h.producer is not null then 'PRODUCER'
        when c ->> 'requiredType' <> ${schema}.essence(h.media_type) then 'MEDIA_TYPE'
        when h.kind & (c ->> 'kinds')::int = 0 then 'KIND'
        when at_index > coalesce(h.next_index, 0) then 'INDEX'
        when sender.verdict is not null then sender.verdict
        when decode(c ->> 'orderKey', 'hex') <= h.order_key then 'ORDER'
    end;
    o.number := sender.number;
    if o.verdict is null and h.id is null then
        o := ${schema}.create_stream(at_shard, c, wait_millis);
        h := ${schema}.head_of(at_shard, c ->> 'stream');
    end if;
    if o.verdict is not null then
        return;
    end if;
    if token is null and h.era <> ${schema}.era() then
        perform ${schema}.begin_era(h);
    end if;
    perform ${schema}.add_segments(h, c -> 'segments', payload, false);
    h := ${schema}.head_of(at_shard, h.name);
    perform ${schema}.note_append(h, c);
    if c ? 'completes' then
        perform ${schema}.finish(h, 'COMPLETED', null, retention);
    end if;
    o.number := c ->> 'number';
end $$;

-- Gives a stream to a producer. With an id, it is for that stream alone, and takes it only from "replacing": that is a
-- hand-over, or a claim that the database has lost.
create or replace function ${schema}.claim_command(
    at_shard int, h ${schema}.stream_head, c jsonb, wait_millis int, out o ${schema}.stream_outcome) language plpgsql as $$
declare
    token bigint := c ->> 'token';
    only_id bigint := c ->> 'id';
    its_lease interval := c ->> 'lease';
    its_grace interval := c ->> 'grace';
    its_retention interval := case when only_id is null then c ->> 'retention' end;
begin
    if h.id is null and (only_id is null or ${schema}.was_lost(at_shard, only_id)) then
        if c ? 'rider' then
            o.verdict := ${schema}.ride(at_shard, c);
        end if;
        if o.verdict is null then
            o := ${schema}.create_stream(at_shard, c, wait_millis);
        end if;
        return;
    end if;
    o.verdict := case
        when h.id is null or h.id <> only_id then 'MISSING'
        when h.state <> 'OPEN' and (only_id is null or h.producer in (token, (c ->> 'replacing')::bigint)) then 'ENDED'
        when h.producer = token then 'REPEATED'
        when only_id is not null then case when h.state <> 'OPEN' or h.next_index > (c ->> 'at')::bigint
            or coalesce(h.producer, 0) <> (c ->> 'replacing')::bigint then 'PRODUCER' end
        when h.producer is not null and not c ? 'takeOver' then 'PRODUCER'
        when (c ->> 'kind')::int not in (4, h.kind) then 'MEDIA_TYPE'
    end;
    if o.verdict is null then
        perform ${schema}.begin_era(h);
        update ${schema}.stream s
        set producer = token, lease = its_lease, grace = coalesce(its_grace, s.grace),
            retention = coalesce(its_retention, s.retention)
        where s.shard = h.shard and s.id = h.id;
        o.displaced := h.producer;
    end if;
end $$;

-- A producer states the index at which its end belongs, so a hole is never completed. Others may only cut it short.
-- Any segments that it sends hold all of the stream, and replace those that are stored, unless some are trimmed.
-- They have a table of their own, so that the pages which a pipe fills with small rows are emptied whole.
create or replace function ${schema}.end_command(
    h ${schema}.stream_head, c jsonb, payload bytea, retention interval, out o ${schema}.stream_outcome)
language plpgsql as $$
declare
    token bigint := c ->> 'token';
    repacks boolean := c -> 'segments' <> '[]' and (c ->> 'at')::bigint = h.next_index and h.kept_from = 0;
begin
    o.verdict := case
        when h.id is null then 'MISSING'
        when token <> coalesce(h.producer, 0) then 'PRODUCER'
        when h.state <> 'OPEN' then 'REPEATED'
        when token is null and h.producer is not null and c ->> 'state' = 'COMPLETED' then 'PRODUCER'
        when (c ->> 'at')::bigint > h.next_index then 'INDEX'
    end;
    if o.verdict is null and c ? 'rider' then
        o.verdict := ${schema}.ride(h.shard, c);
        h.retention := (select s.retention from ${schema}.stream s where s.shard = h.shard and s.id = h.id);
    end if;
    if o.verdict is null then
        perform ${schema}.finish(h, c ->> 'state', c ->> 'reason', retention, repacks);
        if repacks then -- The row is locked now, which keeps compaction away.
            h := ${schema}.head_of(h.shard, h.name); -- First, or it would have to step over every deleted segment.
            o.head := ${schema}.describe(h);
            delete from ${schema}.stream_segment g where g.shard = h.shard and g.stream_id = h.id;
            perform ${schema}.add_segments(h, c -> 'segments', payload, true);
        end if;
        o.displaced := nullif(h.producer, token);
    end if;
end $$;

-- A producer has given up, or has not renewed since "renewal". The stream fails, unless it may wait for another: then
-- its producer is -1 and its lease the grace period. Only deaths count against the limit, since an answer may cause them.
create or replace function ${schema}.abandon_command(
    h ${schema}.stream_head, c jsonb, retention interval, out o ${schema}.stream_outcome) language plpgsql as $$
declare
    counted bigint := (select x.number from ${schema}.stream_sender x
                       where x.shard = h.shard and x.stream_id = h.id and x.sender = '');
begin
    if h.id is null then
        o.verdict := 'MISSING';
    elsif h.state <> 'OPEN' or h.producer is distinct from (c ->> 'token')::bigint
        or ${schema}.renewal(h.renewed_at, counted) <> (c ->> 'renewal')::bigint then
        o.verdict := 'REPEATED';
    elsif h.grace is null or h.producer = -1 or (c ? 'renewal' and h.hand_overs >= 3) then
        perform ${schema}.finish(h, 'FAILED', c ->> 'reason', retention);
        o.displaced := h.producer;
    else
        update ${schema}.stream s
        set producer = -1, lease = s.grace, renewed_at = statement_timestamp(),
            hand_overs = s.hand_overs + (c ? 'renewal')::int
        where s.shard = h.shard and s.id = h.id;
        o.displaced := h.producer;
    end if;
end $$;

-- Hides the chunks before an index, and leaves the rest to purge().
create or replace function ${schema}.trim_command(h ${schema}.stream_head, c jsonb, out o ${schema}.stream_outcome)
language plpgsql as $$
declare
    before_index bigint := c ->> 'at';
    moment timestamptz := statement_timestamp();
begin
    o.verdict := case
        when h.id is null then 'MISSING'
        when before_index > h.next_index then 'INDEX'
        when before_index <= h.kept_from then 'REPEATED'
    end;
    if o.verdict is null then
        update ${schema}.stream s set kept_from = before_index, purge_at = least(s.purge_at, moment)
        where s.shard = h.shard and s.id = h.id;
    end if;
end $$;

create or replace function ${schema}.retain_command(
    h ${schema}.stream_head, c jsonb, of_node interval, out o ${schema}.stream_outcome) language plpgsql as $$
declare
    its_own interval := c ->> 'retention';
    span interval := coalesce(its_own, of_node);
begin
    if h.id is null then
        o.verdict := 'REPEATED';
    else
        update ${schema}.stream s
        set retention = its_own, retained_until = ${schema}.later(s.ended_at, span),
            purge_at = least(s.purge_at, ${schema}.later(s.ended_at, span))
        where s.shard = h.shard and s.id = h.id;
    end if;
end $$;

create or replace function ${schema}.delete_command(h ${schema}.stream_head, out o ${schema}.stream_outcome)
language plpgsql as $$
begin
    if h.id is null then
        o.verdict := 'REPEATED';
    else
        perform ${schema}.discard(h.shard, h.id);
        o.head := ${schema}.describe(h);
        o.displaced := h.producer;
    end if;
end $$;

-- A commit whose wait for a synchronous standby was cancelled is visible, although only this server has it. A verdict
-- may rest on such a commit, and a transaction that wrote nothing would not wait. So this writes a row and removes it.
create or replace function ${schema}.await_standby(at_shard int) returns void language plpgsql as $$
declare
    own bigint := pg_backend_pid();
begin
    insert into ${schema}.stream_segment values (0, own, 0, statement_timestamp(), 0, 0, '', at_shard);
    delete from ${schema}.stream_segment g where g.shard = at_shard and g.stream_id = 0 and g.first_index = own;
end $$;

-- Runs a JSON array of commands, at most one for each stream, and returns their outcomes in order.
create or replace function ${schema}.run_commands(
    at_shard int, commands jsonb, payload bytea, wait_millis int, retention interval)
returns setof ${schema}.stream_outcome language plpgsql
set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
declare
    c jsonb;
    h ${schema}.stream_head;
    o ${schema}.stream_outcome;
    held boolean := ${schema}.hold_shard(at_shard, wait_millis);
    changed_nothing boolean := false;
begin
    for i in 0 .. jsonb_array_length(commands) - 1 loop
        c := commands -> i;
        if not (held and ${schema}.take_lock(c ->> 'stream', wait_millis)) then
            return next row('BUSY', null, null, null)::${schema}.stream_outcome;
            continue;
        end if;
        h := ${schema}.head_of(at_shard, c ->> 'stream');
        if h.id is not null and current_setting('transaction_isolation') <> 'read committed' then
            perform ${schema}.require_current(h);
        end if;
        if not ${schema}.unexpired(h.expires_at, h.retained_until) then
            perform ${schema}.discard(h.shard, h.id);
            h := null;
        end if;
        case c ->> 'verb'
            when 'append' then o := ${schema}.append_command(at_shard, h, c, payload, wait_millis, retention);
            when 'claim' then o := ${schema}.claim_command(at_shard, h, c, wait_millis);
            when 'end' then o := ${schema}.end_command(h, c, payload, retention);
            when 'abandon' then o := ${schema}.abandon_command(h, c, retention);
            when 'trim' then o := ${schema}.trim_command(h, c);
            when 'retain' then o := ${schema}.retain_command(h, c, retention);
            when 'delete' then o := ${schema}.delete_command(h);
        end case;
        if o.verdict is null and o.head is null then
            h := ${schema}.head_of(at_shard, c ->> 'stream');
        end if;
        changed_nothing := changed_nothing or coalesce(o.verdict <> 'BUSY', false);
        o.verdict := coalesce(o.verdict, 'DONE');
        o.head := coalesce(o.head, case when h.id is not null then ${schema}.describe(h) end);
        return next o;
    end loop;
    if changed_nothing and current_setting('synchronous_standby_names') <> '' then
        perform ${schema}.await_standby(at_shard);
    end if;
end $$;

-- Events.

-- A renewal grants an hour more than the term, so that the rows which every end reads are seldom rewritten.
create or replace function ${schema}.subscribe(at_shard int, groups text[], term interval) returns void language plpgsql as $$
declare
    due timestamptz := statement_timestamp() + term;
    expiry timestamptz := due + interval '1 hour';
    subscriber text;
begin
    for subscriber in select g from unnest(groups) g order by g loop
        continue when exists (select from ${schema}.stream_subscription u
                              where u.shard = at_shard and u.group_name = subscriber and u.expires_at > due);
        insert into ${schema}.stream_subscription (shard, group_name, expires_at) values (at_shard, subscriber, expiry)
        on conflict on constraint stream_subscription_pkey do update set expires_at = excluded.expires_at;
    end loop;
end $$;

-- Settles events that were taken, then takes up to so many for each wanted group, by putting them off for "claim".
create or replace function ${schema}.exchange_events(
    at_shard int, groups text[], ids bigint[], verdicts text[], wanted text[], counts int[], claim interval)
returns table (group_name text, stream_id bigint, name text, state text, reason text) language plpgsql
set enable_seqscan = off set enable_bitmapscan = off set enable_sort = off set jit = off as $$
declare
    moment timestamptz := statement_timestamp();
    due timestamptz;
    rows tid[];
begin
    -- Each row is found by its id alone, so that the plan cannot walk all the events of a group.
    for i in 1 .. cardinality(ids) loop
        if verdicts[i] = 'HANDLED' then
            delete from ${schema}.stream_event e
            where e.shard = at_shard and e.stream_id = ids[i] and e.group_name is not distinct from groups[i];
        elsif verdicts[i] = 'FAILED' then
            update ${schema}.stream_event e
            set attempts = e.attempts + 1, due_at = ${schema}.later(moment, interval '1 second' * 2 ^ least(e.attempts, 9))
            where e.shard = at_shard and e.stream_id = ids[i] and e.group_name is not distinct from groups[i];
        else
            due := case when verdicts[i] = 'HELD' then moment + claim else moment end;
            update ${schema}.stream_event e set due_at = due
            where e.shard = at_shard and e.stream_id = ids[i] and e.group_name is not distinct from groups[i];
        end if;
    end loop;
    for i in 1 .. cardinality(wanted) loop
        rows := array(
            select e.ctid from ${schema}.stream_event e
            where e.shard = at_shard and e.group_name = wanted[i] and e.due_at <= moment
            order by e.due_at limit counts[i] for update skip locked);
        continue when rows = '{}';
        return query
        update ${schema}.stream_event e set due_at = moment + claim where e.shard = at_shard and e.ctid = any (rows)
        returning e.group_name, e.stream_id, e.name, e.state, e.reason;
    end loop;
end $$;

-- Following a run. A mark is the place of the last stream that a follower has taken, and its anchor is that stream's id.

create or replace function ${schema}.has_unplaced(at_shard int, run_name text) returns boolean
language plpgsql stable as $$
begin
    return exists (select from ${schema}.stream s where s.shard = at_shard and coalesce(s.run, '') = run_name and s.place = 0
                   and ${schema}.unexpired(s.expires_at, s.retained_until));
end $$;

-- Puts streams that were committed out of order behind all that have a place.
create or replace function ${schema}.place_streams(at_shard int, run_name text, max_streams int) returns void
language plpgsql as $$
declare
    ids bigint[];
    step int := cardinality(${schema}.shards());
    first_place bigint;
    last_place bigint;
begin
    if not ${schema}.has_unplaced(at_shard, run_name) or current_setting('transaction_read_only')::boolean then
        return;
    end if;
    if ${schema}.hold_shard(at_shard, 1000) and ${schema}.wait_for_lock(${schema}.place_lock(run_name), 1000) then
        ids := array(select s.id from ${schema}.stream s where s.shard = at_shard and coalesce(s.run, '') = run_name and s.place = 0
                     and ${schema}.unexpired(s.expires_at, s.retained_until)
                     limit max_streams for no key update skip locked);
    end if;
    if cardinality(ids) > 0 then
        first_place := ${schema}.new_id(at_shard);
        last_place := first_place + step * (cardinality(ids) - 1);
        update ${schema}.stream s set place = first_place + step * (array_position(ids, s.id) - 1)
        where s.shard = at_shard and s.id = any (ids);
        -- A row like a deleted stream's keeps later ids above these places, even if the clock steps back.
        insert into ${schema}.stream (shard, id, media_type, kind, state, purge_at)
        values (at_shard, last_place, '', 0, 'DELETED', ${schema}.forgotten_at(last_place)) on conflict do nothing;
    end if;
end $$;

-- The first streams after a mark are among these. It is one statement, so it sees none without those before it.
create or replace function ${schema}.streams_after(at_shard int, run_name text, mark bigint, max_streams int)
returns table (place bigint, id bigint, name text, is_open boolean) language plpgsql stable as $$
begin
    return query
    (select s.id, s.id, s.name, s.state = 'OPEN' from ${schema}.stream s
     where s.shard = at_shard and s.run <= run_name and (s.run, s.id) > (run_name, mark) and s.place is null
       and ${schema}.unexpired(s.expires_at, s.retained_until)
     order by s.run, s.id limit max_streams)
    union all
    (select s.place, s.id, s.name, s.state = 'OPEN' from ${schema}.stream s
     where s.shard = at_shard and coalesce(s.run, '') = run_name and s.place > mark
       and ${schema}.unexpired(s.expires_at, s.retained_until)
     order by s.place limit max_streams);
end $$;

-- A failover loses the newest commits, so if the anchor still has its place, every stream before it has too.
create or replace function ${schema}.mark_was_lost(at_shard int, mark bigint, anchor bigint) returns boolean
language plpgsql stable as $$
begin
    return mark <> 0 and coalesce(
        (select coalesce(s.place, s.id) <> mark from ${schema}.stream s where s.shard = at_shard and s.id = anchor),
        ${schema}.forgotten_at(anchor) > statement_timestamp());
end $$;

-- First a row with the newest id in the shard, and a refusal if there is one in place of a name. Then the heads of the streams
-- in "resumed" that are still there, and then the streams after the mark, in no order.
create or replace function ${schema}.follow_run(
    at_shard int, run_name text, mark bigint, anchor bigint, resumed bigint[], max_streams int, max_open int)
returns table (place bigint, id bigint, name text, is_open boolean, head text) language plpgsql
set enable_seqscan = off set enable_bitmapscan = off set enable_sort = off set jit = off as $$
begin
    id := (select s.id from ${schema}.stream s where s.shard = at_shard order by s.id desc limit 1);
    if ${schema}.mark_was_lost(at_shard, mark, anchor) then
        name := 'LOST';
    elsif exists (select from ${schema}.stream s where s.shard = at_shard and coalesce(s.run, '') = run_name
                  and s.state = 'OPEN' and ${schema}.unexpired(s.expires_at, null) offset max_open) then
        name := 'CROWDED';
    end if;
    return next;
    if name is not null then
        return;
    end if;
    perform ${schema}.place_streams(at_shard, run_name, max_streams);
    if resumed <> '{}' then
        return query
        select null::bigint, h.id, null::text, null::boolean, ${schema}.describe(h) from ${schema}.heads_of(at_shard, resumed) h
        where h.run = run_name and ${schema}.unexpired(h.expires_at, h.retained_until);
    end if;
    return query select a.*, null::text from ${schema}.streams_after(at_shard, run_name, mark, max_streams) a;
end $$;

-- The entries, from 1, for which follow_run() has something to say.
create or replace function ${schema}.runs_with_news(at_shard int, runs text[], marks bigint[], anchors bigint[])
returns setof int language plpgsql stable
set enable_seqscan = off set enable_bitmapscan = off set enable_sort = off set jit = off as $$
begin
    for i in 1 .. cardinality(runs) loop
        if exists (select from ${schema}.streams_after(at_shard, runs[i], marks[i], 1))
            or ${schema}.has_unplaced(at_shard, runs[i]) or ${schema}.mark_was_lost(at_shard, marks[i], anchors[i]) then
            return next i;
        end if;
    end loop;
end $$;

-- Upkeep. None of it waits for a caller's transaction, except apply_retention().

-- Finds the producers that seem to have lost their stream, and renews the leases of so many of the first.
-- A renewal stamps the stream's row. While a transaction holds that row, renewals are counted in stream_sender instead,
-- under the empty name, which no sender can have.
create or replace function ${schema}.keep_leases(
    at_shard int, ids bigint[], tokens bigint[], renewed int, out era bigint, out lost bigint[])
language plpgsql set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
declare
    moment timestamptz := statement_timestamp();
    held bigint[];
    skipped bigint;
begin
    if renewed > 0 then
        -- The limit keeps the state from the planner, which might else walk every open stream for each entry.
        held := array(
            select x.id from unnest(ids[:renewed], tokens[:renewed]) e (id, token) cross join lateral (
                select s.id, s.state, s.producer from ${schema}.stream s where s.shard = at_shard and s.id = e.id
                limit 1 for no key update skip locked) x
            where x.producer = e.token and x.state = 'OPEN');
        update ${schema}.stream s set renewed_at = moment where s.shard = at_shard and s.id = any (held);
    end if;
    era := ${schema}.era();
    lost := array(
        select e.token from unnest(ids, tokens) e (id, token)
        left join lateral (select s.state, s.producer, s.expires_at from ${schema}.stream s
                           where s.shard = at_shard and s.id = e.id limit 1) x on true
        where not coalesce(x.state = 'OPEN' and x.producer = e.token and ${schema}.unexpired(x.expires_at, null), false));
    if cardinality(held) < renewed then
        for skipped in
            select e.id from unnest(ids[:renewed], tokens[:renewed]) e (id, token) where e.token <> all (lost)
            except select unnest(held) order by 1
        loop
            insert into ${schema}.stream_sender as x values (skipped, '', 0, 1, false, at_shard)
            on conflict on constraint stream_sender_pkey do update set number = x.number + 1;
        end loop;
    end if;
end $$;

-- Every lease. The empty update fails wherever a renewal would, so that such a time is held against nobody.
create or replace function ${schema}.list_leases(at_shard int)
returns table (id bigint, name text, token bigint, renewal bigint, term_millis bigint) language plpgsql
set enable_seqscan = off set enable_bitmapscan = off set enable_sort = off set jit = off as $$
begin
    update ${schema}.stream s set renewed_at = null where s.shard = at_shard and s.id = 0;
    return query
    select s.id, s.name, s.producer, ${schema}.renewal(s.renewed_at, c.number), (date_part('epoch', s.lease) * 1000)::bigint
    from ${schema}.stream s left join lateral (
        select x.number from ${schema}.stream_sender x
        where x.shard = at_shard and x.stream_id = s.id and x.sender = '' limit 1) c on true
    where s.shard = at_shard and s.state = 'OPEN' and s.producer is not null order by s.id;
end $$;

-- Stamps a retention on the ended streams among the next ones, unless they have their own.
-- The last id is null when there are none left.
--
-- Commits wait for the rows that it holds, so it waits only for its first row. It stops before any other that is locked,
-- which is then the first of the next call.
create or replace function ${schema}.apply_retention(
    at_shard int, span interval, after_id bigint, max_streams int, out last_id bigint, out stamped bigint)
language plpgsql set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
declare
    due bigint[];
    held bigint[];
    moment timestamptz;
begin
    select max(x.id), array_agg(x.id order by x.id) filter (where x.is_due) into last_id, due
    from (select s.id, s.state not in ('OPEN', 'DELETED') and s.retention is null as is_due
          from ${schema}.stream s where s.shard = at_shard and s.id > after_id order by s.id limit max_streams) x;
    perform from ${schema}.stream s where s.shard = at_shard and s.id = due[1] for no key update;
    held := array(select s.id from ${schema}.stream s where s.shard = at_shard and s.id = any (due)
                  for no key update skip locked);
    last_id := coalesce((select min(x.id) - 1 from (select unnest(due[2:]) except select unnest(held)) x (id)), last_id);
    moment := clock_timestamp(); -- A stream that expired during the wait must not come back.
    update ${schema}.stream s
    set retained_until = ${schema}.later(s.ended_at, span), purge_at = least(s.purge_at, ${schema}.later(s.ended_at, span))
    where s.shard = at_shard and s.id = any (held) and s.id <= last_id and s.state <> 'DELETED'
      and s.retention is null and coalesce(least(s.expires_at, s.retained_until) > moment, true);
    get diagnostics stamped = row_count;
end $$;

-- Removes the first segments between two indexes, while max_bytes lasts. The cost is under max_bytes only if none is left.
-- Each row counts as a kilobyte more than its size, which bounds the rows as well.
create or replace function ${schema}.free_segments(
    at_shard int, id bigint, from_index bigint, to_index bigint, max_bytes bigint, out end_index bigint, out cost bigint)
language plpgsql as $$
begin
    select coalesce(max(p.next_index) filter (where p.total - p.own < max_bytes), from_index), coalesce(max(p.total), 0)
    into end_index, cost
    from (select g.first_index + g.chunk_count as next_index, g.byte_size + 1024 as own,
                 sum(g.byte_size + 1024) over (order by g.first_index rows unbounded preceding) as total
          from ${schema}.stream_segment g
          where g.shard = at_shard and g.stream_id = id and g.first_index >= from_index and g.first_index < to_index
          order by g.first_index limit max_bytes / 1024 + 1) p;
    delete from ${schema}.stream_segment g
    where g.shard = at_shard and g.stream_id = id and g.first_index >= from_index and g.first_index < end_index;
end $$;

-- Removes some of what is trimmed from a stream whose row is locked, says when it is next due, and returns the cost.
-- The last segment knows the next index and the size, so it loses only its data.
create or replace function ${schema}.free_trimmed(s ${schema}.stream, max_bytes bigint) returns bigint
language plpgsql as $$
declare
    edge bigint := (select g.first_index from ${schema}.stream_segment g
                    where g.shard = s.shard and g.stream_id = s.id and g.first_index <= s.kept_from
                    order by g.first_index desc limit 1);
    batch record := ${schema}.free_segments(s.shard, s.id, s.freed_to, edge, max_bytes);
    due timestamptz := case when batch.cost < max_bytes then least(s.expires_at, s.retained_until)
                            else statement_timestamp() end;
begin
    update ${schema}.stream_segment g set data = ''
    where g.shard = s.shard and g.stream_id = s.id and g.first_index = edge and edge + g.chunk_count <= s.kept_from;
    delete from ${schema}.stream_packed g
    where g.shard = s.shard and g.stream_id = s.id and g.first_index + g.chunk_count <= s.kept_from;
    update ${schema}.stream x
    set freed_to = batch.end_index, compacted_to = greatest(x.compacted_to, batch.end_index), purge_at = due
    where x.shard = s.shard and x.id = s.id;
    return batch.cost;
end $$;

-- Discards some expired streams and removes some of what is discarded or trimmed. Returns whether it did anything.
create or replace function ${schema}.purge(at_shard int, max_streams int, max_bytes bigint) returns boolean
language plpgsql set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
declare
    due record;
    s ${schema}.stream;
    batch record;
    worked boolean := false;
    forgotten timestamptz;
begin
    for due in
        select x.id from ${schema}.stream x where x.shard = at_shard and x.purge_at <= statement_timestamp()
        order by x.purge_at limit max_streams
    loop
        exit when max_bytes <= 0 or not ${schema}.hold_shard(at_shard);
        select * into s from ${schema}.stream x where x.shard = at_shard and x.id = due.id for update skip locked;
        continue when not found;
        if s.name is not null then
            if ${schema}.unexpired(s.expires_at, s.retained_until) then
                worked := true;
                max_bytes := max_bytes - ${schema}.free_trimmed(s, max_bytes);
                continue;
            end if;
            continue when not pg_try_advisory_xact_lock(${schema}.lock_key(s.name));
            s.compacted_to := 0;
        end if;
        worked := true;
        batch := ${schema}.free_segments(s.shard, s.id, s.compacted_to, 9223372036854775807, max_bytes);
        max_bytes := max_bytes - batch.cost;
        if s.packed_chunks > 0 then
            delete from ${schema}.stream_packed g where g.shard = at_shard and g.stream_id = s.id;
            max_bytes := max_bytes - case when found then s.packed_size else 0 end;
        end if;
        forgotten := ${schema}.forgotten_at(s.id);
        if max_bytes > 0 then
            delete from ${schema}.stream_sender x where x.shard = at_shard and x.stream_id = s.id;
            if forgotten <= statement_timestamp() then
                delete from ${schema}.stream x where x.shard = at_shard and x.id = s.id;
                continue;
            end if;
        end if;
        perform ${schema}.discard(at_shard, s.id);
        update ${schema}.stream x
        set compacted_to = batch.end_index, purge_at = case when max_bytes > 0 then forgotten else x.purge_at end
        where x.shard = at_shard and x.id = s.id;
    end loop;
    return worked;
end $$;

-- Drops some events of the groups that nobody serves any more. Returns whether there were any. A group's own row stays
-- a day longer, for a transaction that ended a stream in time and has yet to commit.
create or replace function ${schema}.purge_events(at_shard int, max_events int) returns boolean language plpgsql
set enable_seqscan = off set enable_bitmapscan = off set enable_sort = off set jit = off as $$
declare
    lapsed text;
    rows tid[];
    yesterday timestamptz := statement_timestamp() - interval '1 day';
begin
    for lapsed in
        select u.group_name from ${schema}.stream_subscription u
        where u.shard = at_shard and u.group_name >= '' and u.expires_at <= statement_timestamp() for update skip locked
    loop
        rows := array(select x.ctid from ${schema}.stream_event x where x.shard = at_shard and x.group_name = lapsed
                      order by x.due_at limit max_events for update skip locked);
        delete from ${schema}.stream_event e where e.shard = at_shard and e.ctid = any (rows);
        if found then
            return true;
        end if;
        delete from ${schema}.stream_subscription u
        where u.shard = at_shard and u.group_name = lapsed and u.expires_at <= yesterday;
    end loop;
    return false;
end $$;

-- Takes one stream that is due for compaction, by putting it off for a minute. The new time is the claim.
create or replace function ${schema}.claim_compaction(at_shard int, delay interval)
returns table (id bigint, name text, from_index bigint, claim timestamptz) language plpgsql
set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
begin
    select s.id, s.name, s.compacted_to, statement_timestamp() + interval '1 minute' into id, name, from_index, claim
    from ${schema}.stream s where s.shard = at_shard and s.compact_at <= statement_timestamp() - delay
    order by s.compact_at limit 1 for no key update skip locked;
    if found then
        update ${schema}.stream s set compact_at = claim where s.shard = at_shard and s.id = claim_compaction.id;
        return next;
    end if;
end $$;

-- The next segments, with the data of only the small ones.
create or replace function ${schema}.read_loose(
    at_shard int, id bigint, from_index bigint, small int, max_segments int, max_bytes int)
returns table (first_index bigint, chunk_count int, data bytea, is_tail boolean) language plpgsql stable
set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
begin
    return query
    select p.first_index, p.chunk_count, case when p.is_small then nullif(p.data, '') end,
           p.first_index = (select t.first_index from ${schema}.stream_segment t
                            where t.shard = at_shard and t.stream_id = id order by t.first_index desc limit 1)
    from (select g.first_index, g.chunk_count, g.data, g.byte_size + 4 * g.chunk_count < small as is_small,
                 sum(g.byte_size + 4 * g.chunk_count) filter (where g.byte_size + 4 * g.chunk_count < small)
                     over (order by g.first_index rows unbounded preceding) as bytes
          from ${schema}.stream_segment g where g.shard = at_shard and g.stream_id = id and g.first_index >= from_index
          order by g.first_index limit max_segments) p
    where coalesce(p.bytes, 0) <= max_bytes;
end $$;

-- Replaces runs of segments by their merged forms, unless the stream was deleted or compacted by someone else since.
-- A claim that is passed is given up, unless the stream's end has asked for another round.
create or replace function ${schema}.compact(
    at_shard int, id bigint, from_index bigint, to_index bigint, claim timestamptz,
    first_indexes bigint[], counts int[], starts int[], payload bytea)
returns boolean language plpgsql
set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
declare
    old record;
begin
    if not ${schema}.hold_shard(at_shard) then
        return false;
    end if;
    perform from ${schema}.stream s
    where s.shard = at_shard and s.id = compact.id and s.name is not null and s.compacted_to = from_index
    for no key update skip locked;
    if not found then
        return false;
    end if;
    for i in 1 .. cardinality(counts) loop
        select sum(g.chunk_count) as chunks, sum(g.byte_size) as bytes, max(g.end_offset) as end_offset,
               max(g.appended_at) as appended_at
        into old from ${schema}.stream_segment g
        where g.shard = at_shard and g.stream_id = id
          and g.first_index >= first_indexes[i] and g.first_index < first_indexes[i] + counts[i];
        if old.chunks is distinct from counts[i] then
            raise 'the segments of stream % changed at index %', id, first_indexes[i];
        end if;
        delete from ${schema}.stream_segment g
        where g.shard = at_shard and g.stream_id = id
          and g.first_index >= first_indexes[i] and g.first_index < first_indexes[i] + counts[i];
        insert into ${schema}.stream_segment
        values (id, first_indexes[i], old.end_offset, old.appended_at, counts[i], old.bytes,
                substring(payload from starts[i] for starts[i + 1] - starts[i]), at_shard);
    end loop;
    update ${schema}.stream s
    set compacted_to = to_index, compact_at = case when s.compact_at = claim then null else s.compact_at end
    where s.shard = at_shard and s.id = compact.id;
    return true;
end $$;

-- Installation.

create or replace function ${schema}.is_distributed(relation regclass) returns boolean language plpgsql stable as $$
begin
    if ${schema}.shards() = '{0}' then
        return false;
    end if;
    return exists (select from pg_dist_partition where logicalrelid = relation and partmethod = 'h');
end $$;

-- Prepares functions that nodes call, and that use this table. Generic plans save a sixth of the work, but Citus cannot
-- use them.
create or replace function ${schema}.prepare_functions(names text[], relation regclass) returns void language plpgsql as $$
declare
    call regprocedure;
begin
    for call in select p.oid from pg_proc p where p.pronamespace = '${schema}'::regnamespace and p.proname = any (names) loop
        if ${schema}.shards() = '{0}' then
            execute format('alter function %s set plan_cache_mode = force_generic_plan', call);
            continue;
        end if;
        execute format('alter function %s reset plan_cache_mode', call);
        -- The tables of a restored dump are plain until they are distributed, which calls this again.
        if ${schema}.is_distributed(relation) then
            perform create_distributed_function(call, '$1', colocate_with := '${schema}.stream', force_delegation := true);
        end if;
    end loop;
end $$;

create or replace function ${schema}.prepare_calls() returns void language plpgsql as $$
begin
    perform ${schema}.prepare_functions(array[
        'read_page', 'read_tails', 'list_streams', 'renew_ttl', 'was_lost', 'append_segments', 'run_commands',
        'subscribe', 'exchange_events', 'follow_run', 'runs_with_news', 'keep_leases', 'list_leases',
        'apply_retention', 'purge', 'purge_events', 'claim_compaction', 'read_loose', 'compact'], '${schema}.stream');
end $$;

-- Readies empty tables for Citus, where a unique key must include the shard. It comes last, so that plans stay the same.
create or replace function ${schema}.key_by_shard() returns void language plpgsql as $$
declare
    relation text;
    key text;
begin
    if exists (select from ${schema}.stream s where s.name is not null) then
        raise 'the schema already holds streams that are not distributed';
    end if;
    for relation, key in values
        ('stream', 'id'), ('stream_segment', 'stream_id, first_index'), ('stream_packed', 'stream_id, first_index'),
        ('stream_sender', 'stream_id, sender'), ('stream_event', 'stream_id, group_name'),
        ('stream_subscription', 'group_name')
    loop
        execute format('truncate ${schema}.%1$I; alter table ${schema}.%1$I drop constraint %2$I, add constraint %2$I primary key (%3$s, shard)',
                       relation, relation || '_pkey', key);
    end loop;
    alter table ${schema}.stream drop constraint stream_name_key, add constraint stream_name_key unique (name, shard);
    drop index ${schema}.stream_alone_in_run;
    create unique index stream_alone_in_run on ${schema}.stream (run, shard) where alone and state = 'OPEN';
end $$;

-- Spreads the tables over the workers of a Citus cluster, by default in two shards for each. They must be empty, or
-- restored from the dump of a distributed schema, which keeps its number of shards. Safe to repeat.
create or replace function ${schema}.distribute(shard_count int default null) returns void language plpgsql as $$
declare
    relation regclass;
    helper text;
    shard_values int[];
begin
    lock table ${schema}.stream in share row exclusive mode;
    if exists (select from pg_dist_partition where logicalrelid = '${schema}.stream'::regclass and partmethod = 'h') then
        return;
    end if;
    set local citus.multi_shard_modify_mode = sequential;
    if ${schema}.shards() = '{0}' then
        perform ${schema}.key_by_shard();
        shard_count := coalesce(shard_count, 2 * (select greatest(count(*), 1) from pg_dist_node n
                                                  where n.isactive and n.shouldhaveshards and n.noderole = 'primary'));
    else
        shard_count := cardinality(${schema}.shards());
    end if;
    perform create_distributed_table('${schema}.stream', 'shard', colocate_with := 'none', shard_count := shard_count);
    foreach relation in array array['${schema}.stream', '${schema}.stream_segment', '${schema}.stream_packed', '${schema}.stream_sender',
                                    '${schema}.stream_event', '${schema}.stream_subscription']
    loop
        if relation <> '${schema}.stream'::regclass then
            perform create_distributed_table(relation, 'shard', colocate_with := '${schema}.stream');
        end if;
        perform truncate_local_data_after_distributing_table(relation);
    end loop;
    perform citus_add_local_table_to_metadata('${schema}.stream_two_phase');
    -- Citus hashes these values. The nth lands in the nth of its shards, and leaves the remainder n. See new_id().
    shard_values := array(
        select (select v from generate_series(shard_count + d.n, 10000 * shard_count, shard_count) v
                where get_shard_id_for_distribution_column('${schema}.stream', v) = d.shardid limit 1)
        from (select shardid, (row_number() over (order by shardid) - 1)::int as n from pg_dist_shard
              where logicalrelid = '${schema}.stream'::regclass) d order by d.n);
    execute format('create or replace function ${schema}.shards() returns int[] language sql immutable as %L',
                   format('select %L::int[]', shard_values));
    -- Citus has kept the functions that mention a table from the workers. Defining them again sends them.
    for helper in select pg_get_functiondef(p.oid) from pg_proc p where p.pronamespace = '${schema}'::regnamespace order by p.oid loop
        execute helper;
    end loop;
    perform ${schema}.prepare_calls();
end $$;

select ${schema}.prepare_calls();

-- Running nodes call new functions through the old ones as soon as this commits. So the roles that may call era(),
-- which every version has, may call all that this transaction has defined.
create or replace function ${schema}.grant_new_functions() returns void language plpgsql as $$
declare
    granted record;
begin
    for granted in
        select p.oid::regprocedure as call, case when a.grantee = 0 then 'public' else a.grantee::regrole::text end as role
        from pg_proc old, aclexplode(old.proacl) a, pg_proc p
        where old.oid = '${schema}.era()'::regprocedure and p.pronamespace = old.pronamespace
          and p.xmin = pg_current_xact_id()::xid and not has_function_privilege(a.grantee, p.oid, 'execute')
    loop
        execute format('grant execute on function %s to %s', granted.call, granted.role);
    end loop;
end $$;

select ${schema}.grant_new_functions();
