-- The changes that commands are made of. Their caller holds the stream's lock.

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
    stride int := cardinality(${schema}.shards());
    by_clock bigint := (date_part('epoch', clock_timestamp()) * 1000000)::bigint / stride * stride + at_shard % stride;
    next_id bigint := (select s.id from ${schema}.stream s where s.shard = at_shard order by s.id desc limit 1) + stride;
begin
    if next_id is null or next_id < by_clock then
        return by_clock;
    end if;
    -- The clock has stepped back. The lock steps over ids that open transactions have taken.
    while not pg_try_advisory_xact_lock(${schema}.lock_key('/' || next_id)) loop
        next_id := next_id + stride;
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

-- Creates the stream of an append or a claim and returns its head, or why not. One that is created again has an era of no server.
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
    h ${schema}.stream_head;
begin
    if is_alone then
        o := ${schema}.run_refusal(at_shard, run_name, wait_millis);
    end if;
    if in_order then
        in_order := pg_try_advisory_xact_lock(${schema}.place_lock(run_name));
    end if;
    while o.verdict is null loop
        its_id := coalesce(lost_id, ${schema}.new_id(at_shard));
        insert into ${schema}.stream as s (
            shard, id, name, run, media_type, kind, idle_ttl, expires_at, purge_at, alone, era, producer, lease, grace,
            retention, place)
        values (at_shard, its_id, c ->> 'stream', run_name, c ->> 'mediaType', (c ->> 'kind')::int, ttl, expiry, expiry,
                is_alone, its_era, (c ->> 'token')::bigint, (c ->> 'lease')::interval, (c ->> 'grace')::interval,
                (c ->> 'retention')::interval, case when not in_order then 0 end)
        on conflict do nothing returning s.*, 0, 0, null, null into h;
        o.head := case when found then ${schema}.describe(h) end;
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

-- Whether a sender's batch is the next one (no verdict), a repeat or out of order.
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
