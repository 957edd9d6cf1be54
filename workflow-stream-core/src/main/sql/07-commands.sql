-- The commands. Each gets its stream's head and its own fields, which Command.java lists. One that returns no verdict
-- is done, and one that returns any has changed nothing. ride() is defined by the module that sends riders: see Tables.java.

create or replace function ${schema}.append_command(
    at_shard int, h ${schema}.stream_head, c jsonb, payload bytea, wait_millis int, retention interval,
    out o ${schema}.stream_outcome) language plpgsql as $$
declare
    producer_id bigint := c ->> 'token';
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
        when producer_id <> coalesce(h.producer, 0) then 'PRODUCER'
        when at_index < h.next_index then 'INDEX'
        when sender.verdict = 'REPEATED' then 'REPEATED'
        when h.state <> 'OPEN' then
            case when c ? 'completes' and c -> 'segments' = '[]' and not c ? 'sender' then 'REPEATED' else 'ENDED' end
        when producer_id is null and h.producer is not null then 'PRODUCER'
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
    if producer_id is null and h.era <> ${schema}.era() then
        perform ${schema}.begin_era(h);
    end if;
    perform ${schema}.add_segments(h, c -> 'segments', payload, false);
    h := ${schema}.head_of(at_shard, h.name);
    perform ${schema}.note_append(h, c);
    if c ? 'completes' then
        perform ${schema}.finish(h, 'COMPLETED', null, retention);
    end if;
    o.head := null; -- That of a new stream is out of date.
    o.number := c ->> 'number';
end $$;

-- Gives a stream to a producer. With an id, it is for that stream alone, and takes it only from "replacing": that is a
-- hand-over, or a claim that the database has lost. A failover may also have lost that the earlier producer was gone.
-- Then the stream is still in the old era, and ends where it was handed over.
create or replace function ${schema}.claim_command(
    at_shard int, h ${schema}.stream_head, c jsonb, wait_millis int, out o ${schema}.stream_outcome) language plpgsql as $$
declare
    producer_id bigint := c ->> 'token';
    only_id bigint := c ->> 'id';
    its_lease interval := c ->> 'lease';
    its_grace interval := c ->> 'grace';
    its_retention interval := case when only_id is null then c ->> 'retention' end;
begin
    if h.id is null and (only_id is null or ${schema}.was_lost(at_shard, only_id)) then
        if c ? 'rider' then
            o.verdict := ${schema}.ride(at_shard, c -> 'rider', only_id is not null);
        end if;
        if o.verdict is null then
            o := ${schema}.create_stream(at_shard, c, wait_millis);
        end if;
        return;
    end if;
    o.verdict := case
        when h.id is null or h.id <> only_id then 'MISSING'
        when h.state <> 'OPEN' and (only_id is null or h.producer in (producer_id, (c ->> 'replacing')::bigint)) then 'ENDED'
        when h.producer = producer_id then 'REPEATED'
        when c ->> 'replacing' = '-1' and h.state = 'OPEN' and h.era <> ${schema}.era()
            and h.next_index = (c ->> 'at')::bigint then null
        when only_id is not null then case when h.state <> 'OPEN' or h.next_index > (c ->> 'at')::bigint
            or coalesce(h.producer, 0) <> (c ->> 'replacing')::bigint then 'PRODUCER' end
        when h.producer is not null and not c ? 'takeOver' then 'PRODUCER'
        when (c ->> 'kind')::int not in (4, h.kind) then 'MEDIA_TYPE'
    end;
    if o.verdict is null then
        perform ${schema}.begin_era(h);
        update ${schema}.stream s
        set producer = producer_id, lease = its_lease, grace = coalesce(its_grace, s.grace),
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
    producer_id bigint := c ->> 'token';
    repacks boolean := c -> 'segments' <> '[]' and (c ->> 'at')::bigint = h.next_index and h.kept_from = 0;
begin
    o.verdict := case
        when h.id is null then 'MISSING'
        when producer_id <> coalesce(h.producer, 0) then 'PRODUCER'
        when h.state <> 'OPEN' then 'REPEATED'
        when producer_id is null and h.producer is not null and c ->> 'state' = 'COMPLETED' then 'PRODUCER'
        when (c ->> 'at')::bigint > h.next_index then 'INDEX'
    end;
    if o.verdict is null and c ? 'rider' then
        o.verdict := ${schema}.ride(h.shard, c -> 'rider', false);
        h.retention := coalesce((c #>> '{rider,keptFor}')::interval, h.retention);
    end if;
    if o.verdict is null then
        perform ${schema}.finish(h, c ->> 'state', c ->> 'reason', retention, repacks);
        if repacks then -- The row is locked now, which keeps compaction away.
            h := ${schema}.head_of(h.shard, h.name); -- First, or it would have to step over every deleted segment.
            o.head := ${schema}.describe(h);
            delete from ${schema}.stream_segment g where g.shard = h.shard and g.stream_id = h.id;
            perform ${schema}.add_segments(h, c -> 'segments', payload, true);
        end if;
        o.displaced := nullif(h.producer, producer_id);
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
