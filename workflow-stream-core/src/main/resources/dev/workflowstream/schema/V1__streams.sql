-- Every write to a stream happens under that name's advisory lock, so commit order is index order.
--
-- Functions pin their planner settings: each statement is a few index probes at any table size, and a plan that was
-- cached while the tables were empty must not turn into a scan when they are full.
--
-- "keep" is the global retention for ended streams, or null. It is a node's setting, so it comes as a parameter.

-- Tells one run of a server from another, such as the replica that took its place.
create function ${schema}.era() returns bigint language sql stable as $$
    select (date_part('epoch', pg_postmaster_start_time()) * 1000000)::bigint
$$;

-- An append does not update this row. Its versions would pile up behind any old snapshot, and slow every later append.
create table ${schema}.stream (
    id           bigint generated always as identity primary key,
    name         text collate "C" unique, -- null once deleted, until the purge has removed the segments
    run          text collate "C",
    media_type   text        not null,
    essence      text        generated always as (lower(btrim(split_part(media_type, ';', 1)))) stored, -- what writes are compared by
    kind         int         not null,    -- 1 text, 2 JSON, 4 binary
    state        text        not null default 'OPEN',
    reason       text,
    created_at   timestamptz not null default statement_timestamp(),
    ended_at     timestamptz,
    producer     bigint,                  -- the token of the producer that owns the stream
    lease_until  timestamptz,
    era          bigint      not null default ${schema}.era(), -- of the last write
    past_eras    jsonb,                   -- for each earlier era, how many chunks outlived it
    order_key    bytea,
    idle_ttl     interval,
    expires_at   timestamptz,
    purge_at     timestamptz,             -- never after expires_at; indexed in its place so that renewals stay HOT
    compacted_to bigint      not null default 0, -- once deleted: how far the purge has got
    compact_at   timestamptz
) with (fillfactor = 85);

create index stream_by_run on ${schema}.stream (run, id) where run is not null;
create index stream_open_by_run on ${schema}.stream (run) where state = 'OPEN';
create index stream_produced on ${schema}.stream (id) where state = 'OPEN' and producer is not null;
create index stream_by_end on ${schema}.stream (ended_at) where ended_at is not null;
create index stream_to_purge on ${schema}.stream (purge_at) where purge_at is not null;
create index stream_to_compact on ${schema}.stream (compact_at) where compact_at is not null;

-- Keyed by first index, so two writers that saw the same tail collide whatever the sizes of their batches.
create table ${schema}.stream_segment (
    stream_id   bigint      not null,
    first_index bigint      not null,
    end_offset  bigint      not null, -- uncompressed bytes in the stream up to the end of this segment
    appended_at timestamptz not null,
    chunk_count int         not null,
    byte_size   int         not null,
    data        bytea       not null,
    primary key (stream_id, first_index)
) with (toast_tuple_target = 8160, autovacuum_vacuum_scale_factor = 0.05);

alter table ${schema}.stream_segment alter data set storage external; -- the client has compressed it

create table ${schema}.stream_sender (
    stream_id bigint  not null,
    sender    text collate "C" not null,
    epoch     bigint  not null,
    number    bigint  not null,
    ended     boolean not null, -- whether its last batch ended the stream
    primary key (stream_id, sender)
);

create table ${schema}.stream_event (
    stream_id bigint primary key,
    name      text        not null,
    state     text        not null,
    reason    text,
    attempts  int         not null default 0,
    due_at    timestamptz not null default statement_timestamp()
);

create index stream_event_due on ${schema}.stream_event (due_at);

-- One row while some node subscribes to events, so that every node enqueues them or none does.
create table ${schema}.stream_subscription (
    singleton  boolean primary key default true check (singleton),
    expires_at timestamptz not null
);

create view ${schema}.stream_head as
select s.*,
       coalesce(t.first_index + t.chunk_count, 0) as next_index,
       coalesce(t.end_offset, 0) as size,
       t.first_index as tail_index,
       t.appended_at
from ${schema}.stream s
left join lateral (
    select g.first_index, g.chunk_count, g.end_offset, g.appended_at
    from ${schema}.stream_segment g where g.stream_id = s.id order by g.first_index desc limit 1) t on true;

create function ${schema}.schema_version() returns int language sql immutable as 'select 1';

create function ${schema}.lock_key(name text) returns bigint language sql immutable as $$
    select hashtextextended('${schema}/' || name, 0)
$$;

create function ${schema}.unexpired(expires_at timestamptz, ended_at timestamptz, keep interval)
returns boolean language sql stable as $$
    select coalesce(least(expires_at, ended_at + keep) > statement_timestamp(), true)
$$;

-- A renewal grants a twentieth more than the TTL, so that a busy stream is not renewed by every call.
create function ${schema}.renewed(idle_ttl interval) returns timestamptz language sql stable as $$
    select statement_timestamp() + idle_ttl * 1.05
$$;

create function ${schema}.needs_renewal(expires_at timestamptz, idle_ttl interval)
returns boolean language sql stable as $$
    select coalesce(expires_at < statement_timestamp() + idle_ttl, false)
$$;

create function ${schema}.needs_compaction(compact_at timestamptz, loose_chunks bigint)
returns boolean language sql immutable as $$
    select compact_at is null and loose_chunks >= 1024
$$;

create function ${schema}.millis(t timestamptz) returns bigint language sql stable as $$
    select (date_part('epoch', t) * 1000)::bigint
$$;

-- A head travels as one value, so that the segment rows beside it carry one null and not fifteen.
create function ${schema}.describe(h ${schema}.stream_head) returns text language sql stable as $$
    select json_build_array(
        h.id, h.name, h.media_type, h.kind, h.state, h.reason, h.next_index, h.size, ${schema}.millis(h.created_at),
        ${schema}.millis(greatest(h.created_at, h.appended_at, h.ended_at)), ${schema}.millis(h.ended_at),
        ${schema}.millis(h.expires_at), (date_part('epoch', h.idle_ttl) * 1000)::bigint,
        coalesce(h.lease_until > statement_timestamp(), false), ${schema}.needs_renewal(h.expires_at, h.idle_ttl),
        h.era, h.past_eras)::text
$$;

-- Reading. Stable functions, so that each sees one snapshot.

-- The segments after or before one, nearest first, up to an index and an offset.
create function ${schema}.beside(
    id bigint, anchor bigint, backwards boolean, max_segments int, index_limit bigint, offset_limit bigint)
returns table (first_index bigint, data bytea) language sql stable as $$
    select p.first_index, p.data from (
        select g.first_index, g.data, g.end_offset from ${schema}.stream_segment g
        where not backwards and g.stream_id = id and g.first_index > anchor and g.first_index < index_limit
        order by g.first_index limit max_segments) p
    where p.end_offset <= offset_limit
    union all
    select p.first_index, p.data from (
        select g.first_index, g.chunk_count, g.data, g.end_offset - g.byte_size as offset_before
        from ${schema}.stream_segment g
        where backwards and g.stream_id = id and g.first_index < anchor
        order by g.first_index desc limit max_segments) p
    where p.first_index + p.chunk_count > index_limit and p.offset_before >= offset_limit
$$;

-- The head, with the resolved start in first_index, then the segments from the one that holds the start.
-- Small segments travel end to end in one row, with the first index of the farthest: a row costs more than a token does.
create function ${schema}.read_page(
    stream_name text, start bigint, backwards boolean, max_segments int, max_chunks int, max_bytes bigint,
    guess boolean, keep interval)
returns table (first_index bigint, data bytea, head text) language plpgsql stable
set enable_seqscan = off set enable_bitmapscan = off set jit = off set plan_cache_mode = force_generic_plan
set max_parallel_workers_per_gather = 0 as $$
declare
    h ${schema}.stream_head;
    anchor_size int;
    index_limit bigint;
    offset_limit bigint;
begin
    select * into h from ${schema}.stream_head x where x.name = stream_name;
    if not found or not ${schema}.unexpired(h.expires_at, h.ended_at, keep) then
        return;
    end if;
    start := case when start < 0 then greatest(0, h.next_index + start) else start end;
    start := case when backwards then least(start, h.next_index - 1) else start end;
    first_index := start;
    head := ${schema}.describe(h);
    return next;
    if max_segments = 0 or start < 0 or start >= h.next_index then
        return;
    end if;
    select g.first_index, g.data, null, g.byte_size,
           case when backwards then g.end_offset - max_bytes else g.end_offset - g.byte_size + max_bytes end
    into first_index, data, head, anchor_size, offset_limit from ${schema}.stream_segment g
    where g.stream_id = h.id and g.first_index <= start order by g.first_index desc limit 1;
    if guess and anchor_size > max_bytes then
        return;
    end if;
    return next;
    if max_segments = 1 then
        return;
    end if;
    index_limit := case when backwards then start + 1 - max_chunks else start + max_chunks end;
    if anchor_size < 2048 then
        return query
        select case when backwards then min(p.first_index) else max(p.first_index) end, string_agg(p.data, ''), null
        from ${schema}.beside(h.id, read_page.first_index, backwards, max_segments - 1, index_limit, offset_limit) p;
    else
        return query
        select p.first_index, p.data, null
        from ${schema}.beside(h.id, read_page.first_index, backwards, max_segments - 1, index_limit, offset_limit) p;
    end if;
end $$;

-- What is new in many followed streams; an id of 0 asks whether the name exists yet. An unchanged stream has no row.
-- A changed one has a row with its head, null if it is gone, and rows for its new segments while max_bytes lasts.
create function ${schema}.read_tails(
    names text[], ids bigint[], eras bigint[], next_indexes bigint[], max_bytes bigint, keep interval)
returns table (entry int, first_index bigint, data bytea, head text) language plpgsql stable
set enable_seqscan = off set enable_bitmapscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
begin
    return query
    with changed as materialized (
        select e.entry, e.id, e.next_index, h.head, case when h.id = e.id then h.next_index end as end_index
        from (select generate_series(1, cardinality(ids)) as entry, unnest(names) as name, unnest(ids) as id,
                     unnest(eras) as era, unnest(next_indexes) as next_index) e
        left join lateral (
            select x.id, x.next_index,
                   case when x.id <> e.id or x.era <> e.era or x.next_index <> e.next_index or x.state <> 'OPEN'
                        then ${schema}.describe(x) end as head
            from ${schema}.stream_head x
            where x.name = e.name and ${schema}.unexpired(x.expires_at, x.ended_at, keep) limit 1) h on true
        where h.head is not null or (h.id is null and e.id <> 0))
    select c.entry, null::bigint, null::bytea, c.head from changed c
    union all
    select n.entry, n.first_index, n.data, null from (
        select c.entry, g.first_index, g.data,
               sum(g.byte_size + 128) over (rows between unbounded preceding and 1 preceding) as bytes_before
        from changed c cross join lateral (
            select g.first_index, g.data, g.byte_size from ${schema}.stream_segment g
            where g.stream_id = c.id and g.first_index >= c.next_index and g.first_index < c.end_index
            order by g.first_index limit 256) g) n
    where coalesce(n.bytes_before, 0) < max_bytes;
end $$;

create function ${schema}.list_run(run_name text, before_id bigint, max_streams int, keep interval)
returns setof text language plpgsql stable
set enable_seqscan = off set enable_bitmapscan = off set enable_sort = off set jit = off
set plan_cache_mode = force_generic_plan as $$
begin
    -- Ordered by both columns of the run's index, which the primary key cannot offer.
    return query
    select ${schema}.describe(x) from ${schema}.stream_head x
    where x.run >= run_name and (x.run, x.id) < (run_name, before_id)
      and ${schema}.unexpired(x.expires_at, x.ended_at, keep)
    order by x.run desc, x.id desc limit max_streams;
end $$;

create function ${schema}.renew_ttl(stream_id bigint) returns void language plpgsql set enable_seqscan = off as $$
begin
    update ${schema}.stream s set expires_at = ${schema}.renewed(s.idle_ttl)
    where s.id = (select x.id from ${schema}.stream x where x.id = stream_id and x.expires_at > statement_timestamp()
                  for no key update skip locked);
end $$;

-- Writing.

-- The common case in one statement: one segment each, for open streams whose row needs no change. It decides nothing:
-- an entry that it does not return is untouched, and goes to write().
create function ${schema}.append(
    names text[], kinds int[], types text[], producers bigint[], counts int[], sizes int[], starts int[], payload bytea)
returns table (entry int, stream_id bigint, first_index bigint, era bigint) language plpgsql
set enable_seqscan = off set enable_bitmapscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
begin
    if current_setting('transaction_isolation') <> 'read committed' then
        return;
    end if;
    -- The locks come first, so that the next statement's snapshot has every earlier append.
    for i in 1 .. cardinality(names) loop
        if not pg_try_advisory_xact_lock(${schema}.lock_key(names[i])) then
            names[i] := null;
        end if;
    end loop;
    return query
    with admitted as (
        select e.i, h.id, h.next_index, h.size, h.era
        from (select generate_series(1, cardinality(names)) as i, unnest(names) as name) e
        cross join lateral (
            select x.id, x.next_index, x.size, x.state, x.kind, x.producer, x.lease_until, x.expires_at, x.idle_ttl,
                   x.compact_at, x.compacted_to, x.era, x.essence
            from ${schema}.stream_head x where x.name = e.name limit 1) h
        where h.state = 'OPEN' and h.era = ${schema}.era() and h.kind & kinds[e.i] <> 0
          and (types[e.i] is null or h.essence = types[e.i])
          and (producers[e.i] = 0 or (h.producer = producers[e.i] and h.lease_until > statement_timestamp()))
          and (h.expires_at is null or h.expires_at > statement_timestamp() + coalesce(h.idle_ttl, '0'))
          and not ${schema}.needs_compaction(h.compact_at, h.next_index - h.compacted_to)),
    stored as (
        insert into ${schema}.stream_segment
        select a.id, a.next_index, a.size + sizes[a.i], statement_timestamp(), counts[a.i], sizes[a.i],
               substring(payload from starts[a.i] for starts[a.i + 1] - starts[a.i])
        from admitted a)
    select a.i, a.id, a.next_index, a.era from admitted a;
end $$;

-- The SET clause keeps lock_timeout from leaking into the caller's transaction.
create function ${schema}.wait_for_lock(key bigint, wait_millis int) returns boolean language plpgsql
set lock_timeout = 0 as $$
begin
    perform set_config('lock_timeout', wait_millis::text, true);
    perform pg_advisory_xact_lock(key);
    return true;
exception when lock_not_available then
    return false;
end $$;

create function ${schema}.take_lock(name text, wait_millis int) returns boolean language sql as $$
    select pg_try_advisory_xact_lock(${schema}.lock_key(name))
        or (wait_millis > 0 and ${schema}.wait_for_lock(${schema}.lock_key(name), wait_millis))
$$;

-- Frees the name and leaves the rest to purge(). The caller holds the stream's lock.
create function ${schema}.discard(stream_id bigint) returns void language plpgsql as $$
begin
    update ${schema}.stream s
    set name = null, run = null, state = 'DELETED', reason = null, ended_at = null, compact_at = null,
        compacted_to = 0, purge_at = statement_timestamp()
    where s.id = stream_id;
end $$;

create type ${schema}.stream_write as (
    name          text,
    kinds         int,         -- the kinds of stream that may take these chunks
    create_type   text,        -- null if the stream must exist
    create_kind   int,
    create_only   boolean,
    alone_in_run  boolean,
    expires_at    timestamptz,
    idle_ttl      interval,
    required_type text,        -- lower case, without parameters
    at_index      bigint,
    producer      bigint,
    lease         interval,    -- set to claim the stream for the producer
    take_over     boolean,
    if_abandoned  boolean,
    order_key     bytea,
    sender        text,
    sender_epoch  bigint,
    sender_number bigint,
    end_state     text,
    reason        text,
    remove        boolean,
    counts        int[],       -- chunks in each segment
    sizes         int[],       -- uncompressed bytes in each
    starts        int[]        -- where each starts in the payload, and where the last one ends
);

-- Why a write must not go ahead, or null. h is all nulls for a stream that does not exist, p for a new sender.
create function ${schema}.refusal(w ${schema}.stream_write, h ${schema}.stream_head, p ${schema}.stream_sender)
returns text language sql stable as $$
    select case
        when h.id is null and w.create_type is null then 'MISSING'
        when h.id is not null and w.create_only then 'EXISTS'
        when w.if_abandoned and not coalesce(h.lease_until <= statement_timestamp(), false) then 'EXISTS'
        when w.lease is null and w.producer is not null and (h.producer is distinct from w.producer
            or h.lease_until <= statement_timestamp()) then 'FENCED'
        when w.at_index < h.next_index then 'BEHIND'
        when w.sender_epoch = p.epoch and (w.sender_number = p.number and p.ended
            or w.sender_number <= p.number and h.state = 'OPEN') then 'REPEATED'
        when h.state <> 'OPEN' then 'ENDED'
        when w.lease is not null and h.producer is not null and not w.take_over then 'OWNED'
        when w.required_type <> h.essence then 'MEDIA_TYPE'
        when h.kind & w.kinds = 0 then 'KIND'
        when w.at_index > coalesce(h.next_index, 0) then 'AHEAD'
        when w.sender_epoch < p.epoch then 'SENDER_EPOCH'
        when w.sender_number <> case when w.sender_epoch = p.epoch then p.number + 1 else 0 end then 'SENDER_NUMBER'
        when w.order_key <= h.order_key then 'ORDER'
    end
$$;

-- Every kind of write: lock, check, then create, append and end as asked. A refused write changes nothing.
create function ${schema}.write_one(
    w ${schema}.stream_write, payload bytea, wait_millis int, keep interval,
    out outcome text, out head text, out displaced boolean, out sender_epoch bigint, out sender_number bigint)
language plpgsql as $$
declare
    h ${schema}.stream_head;
    p ${schema}.stream_sender;
    run_name text := split_part(w.name, '/', 1);
begin
    if not ${schema}.take_lock(w.name, wait_millis) then
        outcome := 'BUSY';
        return;
    end if;
    if current_setting('transaction_isolation') <> 'read committed' then
        -- The snapshot may be older than the lock. This raises a serialization failure if the row changed since, and
        -- so does each "on conflict" below if it meets a row that the snapshot lacks.
        perform from ${schema}.stream s where s.name = w.name for share;
    end if;
    select * into h from ${schema}.stream_head x where x.name = w.name;
    if found and (w.remove or not ${schema}.unexpired(h.expires_at, h.ended_at, keep)) then
        perform ${schema}.discard(h.id);
        displaced := h.lease_until is not null;
        if w.remove and ${schema}.unexpired(h.expires_at, h.ended_at, keep) then
            outcome := 'DONE';
            head := ${schema}.describe(h);
            return;
        end if;
        h := null;
    end if;
    if w.sender is not null then
        select * into p from ${schema}.stream_sender x where x.stream_id = h.id and x.sender = w.sender;
        sender_epoch := p.epoch;
        sender_number := p.number;
    end if;
    outcome := ${schema}.refusal(w, h, p);
    if outcome is not null then
        head := case when h.id is not null then ${schema}.describe(h) end;
        return;
    end if;

    if h.id is null then
        if w.alone_in_run then
            -- No stream's name ends in a slash, so this lock is the run's alone.
            if not ${schema}.take_lock(run_name || '/', wait_millis) then
                outcome := 'BUSY';
                return;
            end if;
            select ${schema}.describe(x) into head from ${schema}.stream_head x
            where x.run = run_name and x.state = 'OPEN' and ${schema}.unexpired(x.expires_at, null, null) limit 1;
            if found then
                outcome := 'RUN_BUSY';
                return;
            end if;
        end if;
        w.expires_at := coalesce(w.expires_at, ${schema}.renewed(w.idle_ttl));
        insert into ${schema}.stream as s (name, run, media_type, kind, idle_ttl, expires_at, purge_at)
        values (w.name, run_name, w.create_type, w.create_kind, w.idle_ttl, w.expires_at, w.expires_at)
        on conflict do nothing returning s.*, 0::bigint, 0::bigint, null::bigint, null::timestamptz into strict h;
    elsif h.era <> ${schema}.era() then
        -- A failover may have lost chunks that readers have seen. This write reuses their indexes, so it leaves a mark.
        update ${schema}.stream s
        set era = ${schema}.era(), past_eras = coalesce(s.past_eras, '{}') || jsonb_build_object(s.era, h.next_index)
        where s.id = h.id returning s.era, s.past_eras into h.era, h.past_eras;
    end if;

    if cardinality(w.counts) = 0 and current_setting('transaction_isolation') <> 'read committed' then
        -- With nothing to insert, only a probe can tell that the tail has moved since the snapshot.
        insert into ${schema}.stream_segment values (h.id, h.next_index, 0, statement_timestamp(), 0, 0, '')
        on conflict do nothing;
        delete from ${schema}.stream_segment g where g.stream_id = h.id and g.first_index = h.next_index;
    end if;
    for i in 1 .. cardinality(w.counts) loop
        h.tail_index := h.next_index;
        h.next_index := h.next_index + w.counts[i];
        h.size := h.size + w.sizes[i];
        h.appended_at := statement_timestamp();
        insert into ${schema}.stream_segment
        values (h.id, h.tail_index, h.size, h.appended_at, w.counts[i], w.sizes[i],
                substring(payload from w.starts[i] for w.starts[i + 1] - w.starts[i]))
        on conflict do nothing;
        if not found then
            raise 'stream % has a segment at % already', h.id, h.tail_index using errcode = 'unique_violation';
        end if;
    end loop;

    if w.sender is not null then
        insert into ${schema}.stream_sender
        values (h.id, w.sender, w.sender_epoch, w.sender_number, w.end_state is not null)
        on conflict (stream_id, sender)
        do update set epoch = excluded.epoch, number = excluded.number, ended = excluded.ended;
        sender_number := w.sender_number;
    end if;

    if w.end_state is not null or w.lease is not null or w.order_key is not null
        or ${schema}.needs_renewal(h.expires_at, h.idle_ttl)
        or ${schema}.needs_compaction(h.compact_at, h.next_index - h.compacted_to) then
        if w.end_state is not null or w.lease is not null then
            displaced := displaced or (h.producer is not null and h.producer is distinct from w.producer);
        end if;
        update ${schema}.stream s set
            state = coalesce(w.end_state, s.state),
            reason = w.reason,
            ended_at = case when w.end_state is not null then statement_timestamp() end,
            producer = coalesce(w.producer, s.producer),
            lease_until = case when w.end_state is null then coalesce(statement_timestamp() + w.lease, s.lease_until) end,
            order_key = coalesce(w.order_key, s.order_key),
            expires_at = coalesce(${schema}.renewed(s.idle_ttl), s.expires_at),
            compact_at = case when ${schema}.needs_compaction(s.compact_at, h.next_index - s.compacted_to)
                                or (w.end_state is not null and h.tail_index - s.compacted_to >= 8)
                              then statement_timestamp() else s.compact_at end
        where s.id = h.id
        returning s.*, h.next_index, h.size, h.tail_index, h.appended_at into h;
    end if;

    if w.end_state is not null then
        insert into ${schema}.stream_event (stream_id, name, state, reason)
        select h.id, h.name, h.state, h.reason from ${schema}.stream_subscription u
        where u.singleton and u.expires_at > statement_timestamp();
    end if;
    outcome := 'DONE';
    head := ${schema}.describe(h);
end $$;

-- One row for each of a JSON array of stream_write, in order.
create function ${schema}.write(writes json, payload bytea, wait_millis int, keep interval)
returns table (outcome text, head text, displaced boolean, sender_epoch bigint, sender_number bigint) language plpgsql
set enable_seqscan = off set enable_bitmapscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
begin
    return query
    select r.* from json_populate_recordset(null::${schema}.stream_write, writes) w
    cross join lateral ${schema}.write_one(w, payload, wait_millis, keep) r;
end $$;

-- Upkeep. None of it waits for a lock.

-- Returns the producers that have lost their stream. Renews the leases of the others, unless the lease is null.
create function ${schema}.check_leases(ids bigint[], producers bigint[], lease interval) returns setof bigint
language plpgsql
set enable_seqscan = off set enable_bitmapscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
declare
    held bigint[];
begin
    if lease is not null then
        held := array(
            select x.id from unnest(ids, producers) e (id, producer) cross join lateral (
                select s.id from ${schema}.stream s
                where s.id = e.id and s.producer = e.producer and s.lease_until > statement_timestamp()
                for no key update skip locked) x);
        update ${schema}.stream s set lease_until = statement_timestamp() + lease where s.id = any (held);
    end if;
    return query
    select e.producer from unnest(ids, producers) e (id, producer)
    left join lateral (select * from ${schema}.stream s where s.id = e.id limit 1) x on true
    where not coalesce(x.state = 'OPEN' and x.producer = e.producer and x.lease_until > statement_timestamp()
                       and ${schema}.unexpired(x.expires_at, null, null), false);
end $$;

create function ${schema}.abandoned(max_streams int) returns setof text language plpgsql stable
set enable_seqscan = off set enable_bitmapscan = off set enable_sort = off set jit = off as $$
begin
    return query
    select s.name from ${schema}.stream s
    where s.state = 'OPEN' and s.producer is not null and s.lease_until <= statement_timestamp()
    order by s.id limit max_streams;
end $$;

-- Discards some expired streams and removes some of what is discarded. Returns whether it did anything.
create function ${schema}.purge(max_streams int, max_bytes bigint, keep interval) returns boolean language plpgsql
set enable_seqscan = off set enable_bitmapscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
declare
    due record;
    s ${schema}.stream;
    batch record;
    worked boolean := false;
begin
    for due in
        (select x.id, x.name from ${schema}.stream x where x.purge_at <= statement_timestamp()
         order by x.purge_at limit max_streams)
        union all
        (select x.id, x.name from ${schema}.stream x where x.ended_at <= statement_timestamp() - keep
         order by x.ended_at limit max_streams)
    loop
        exit when max_bytes <= 0;
        continue when due.name is not null and not pg_try_advisory_xact_lock(${schema}.lock_key(due.name));
        select * into s from ${schema}.stream x where x.id = due.id for update skip locked;
        continue when not found;
        worked := true;
        if s.name is not null then
            if ${schema}.unexpired(s.expires_at, s.ended_at, keep) then
                update ${schema}.stream x set purge_at = x.expires_at where x.id = s.id;
                continue;
            end if;
            s.compacted_to := 0;
        end if;
        -- Each row counts as a kilobyte more than its size, which bounds the rows as well.
        select max(p.end_index) filter (where p.cost - p.own < max_bytes) as end_index, max(p.cost) as cost into batch
        from (select g.first_index + g.chunk_count as end_index, g.byte_size + 1024 as own,
                     sum(g.byte_size + 1024) over (order by g.first_index rows unbounded preceding) as cost
              from ${schema}.stream_segment g where g.stream_id = s.id and g.first_index >= s.compacted_to
              order by g.first_index limit max_bytes / 1024 + 1) p;
        delete from ${schema}.stream_segment g
        where g.stream_id = s.id and g.first_index >= s.compacted_to and g.first_index < batch.end_index;
        max_bytes := max_bytes - coalesce(batch.cost, 0);
        if max_bytes > 0 then
            delete from ${schema}.stream_sender x where x.stream_id = s.id;
            delete from ${schema}.stream x where x.id = s.id;
        else
            perform ${schema}.discard(s.id);
            update ${schema}.stream x set compacted_to = batch.end_index where x.id = s.id;
        end if;
    end loop;
    return worked;
end $$;

-- Takes one stream that is due for compaction, by putting it off for a minute. The new time is the claim.
create function ${schema}.claim_compaction(delay interval)
returns table (id bigint, name text, from_index bigint, claim timestamptz) language plpgsql
set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
begin
    return query
    update ${schema}.stream s set compact_at = statement_timestamp() + interval '1 minute'
    where s.id = (select x.id from ${schema}.stream x where x.compact_at <= statement_timestamp() - delay
                  order by x.compact_at limit 1 for no key update skip locked)
    returning s.id, s.name, s.compacted_to, s.compact_at;
end $$;

-- The next segments, with the data of only the small ones.
create function ${schema}.read_loose(id bigint, from_index bigint, small int, max_segments int, max_bytes int)
returns table (first_index bigint, chunk_count int, data bytea, is_tail boolean) language plpgsql stable
set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
begin
    return query
    select p.first_index, p.chunk_count, case when p.is_small then p.data end,
           p.first_index = (select t.first_index from ${schema}.stream_segment t where t.stream_id = id
                            order by t.first_index desc limit 1)
    from (select g.first_index, g.chunk_count, g.data, g.byte_size + 4 * g.chunk_count < small as is_small,
                 sum(g.byte_size + 4 * g.chunk_count) filter (where g.byte_size + 4 * g.chunk_count < small)
                     over (order by g.first_index rows unbounded preceding) as bytes
          from ${schema}.stream_segment g where g.stream_id = id and g.first_index >= from_index
          order by g.first_index limit max_segments) p
    where coalesce(p.bytes, 0) <= max_bytes;
end $$;

-- Replaces runs of segments by their merged forms, unless the stream was deleted or compacted by someone else since.
-- A claim that is passed is given up, unless the stream's end has asked for another round.
create function ${schema}.compact(
    id bigint, from_index bigint, to_index bigint, claim timestamptz,
    first_indexes bigint[], counts int[], starts int[], payload bytea)
returns boolean language plpgsql
set enable_seqscan = off set enable_bitmapscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
declare
    old record;
begin
    perform from ${schema}.stream s where s.id = compact.id and s.name is not null and s.compacted_to = from_index
    for no key update skip locked;
    if not found then
        return false;
    end if;
    for i in 1 .. cardinality(counts) loop
        with removed as (
            delete from ${schema}.stream_segment g
            where g.stream_id = id and g.first_index >= first_indexes[i] and g.first_index < first_indexes[i] + counts[i]
            returning g.chunk_count, g.byte_size, g.end_offset, g.appended_at)
        select sum(r.chunk_count) as chunks, sum(r.byte_size) as bytes, max(r.end_offset) as end_offset,
               max(r.appended_at) as appended_at
        into old from removed r;
        if old.chunks is distinct from counts[i] then
            raise 'the segments of stream % changed at index %', id, first_indexes[i];
        end if;
        insert into ${schema}.stream_segment
        values (id, first_indexes[i], old.end_offset, old.appended_at, counts[i], old.bytes,
                substring(payload from starts[i] for starts[i + 1] - starts[i]));
    end loop;
    update ${schema}.stream s
    set compacted_to = to_index, compact_at = case when s.compact_at = claim then null else s.compact_at end
    where s.id = compact.id;
    return true;
end $$;
