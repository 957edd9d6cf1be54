-- Installation: plans, distribution over Citus, and grants.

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

do $$ begin perform ${schema}.prepare_calls(); end $$;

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

do $$ begin perform ${schema}.grant_new_functions(); end $$;
