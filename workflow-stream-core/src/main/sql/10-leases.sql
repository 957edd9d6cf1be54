-- Producers' leases. Nothing here waits for a caller's transaction.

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
            select x.id from unnest(ids[:renewed], tokens[:renewed]) e (id, producer_id) cross join lateral (
                select s.id, s.state, s.producer from ${schema}.stream s where s.shard = at_shard and s.id = e.id
                limit 1 for no key update skip locked) x
            where x.producer = e.producer_id and x.state = 'OPEN');
        update ${schema}.stream s set renewed_at = moment where s.shard = at_shard and s.id = any (held);
    end if;
    era := ${schema}.era();
    lost := array(
        select e.producer_id from unnest(ids, tokens) e (id, producer_id)
        left join lateral (select s.state, s.producer, s.expires_at from ${schema}.stream s
                           where s.shard = at_shard and s.id = e.id limit 1) x on true
        where not coalesce(x.state = 'OPEN' and x.producer = e.producer_id and ${schema}.unexpired(x.expires_at, null), false));
    if cardinality(held) < renewed then
        for skipped in
            select e.id from unnest(ids[:renewed], tokens[:renewed]) e (id, producer_id) where e.producer_id <> all (lost)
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
