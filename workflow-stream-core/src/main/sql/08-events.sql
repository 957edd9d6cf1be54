-- The events that say that a stream has ended.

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
