-- The functions and the view. This script runs under live traffic, and the nodes of the last release go on calling what
-- it defines. The build makes it of the files in src/main/sql, and CONTRIBUTING.md has the rules for changing those.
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
--
-- PostgreSQL cannot rename a parameter or a result column, so some keep an older word. A "token" is a producer's id, and
-- the "claim" of an event or a compaction is a booking.

-- States the schema's version, which is Migrations.VERSION, and the oldest version whose nodes may run on it.
do $$
declare
    version constant int := 3;
    oldest constant int := 2;
    installed int;
begin
    -- Keeps out other executions of this script, and distribute(). No read or write waits for these locks.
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
-- The functions use only its row type. They read heads.inc, because Citus would search every shard for the view's segments.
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
