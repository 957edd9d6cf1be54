-- The chat's functions and views. They keep the rules at the top of R__functions.sql, and the build makes this script of
-- the files in src/main/sql in the same way.
--
-- A chat has one lock, which is that of its run. Every change is made under it, by ride().

do $$
declare
    version constant int := 1;
    oldest constant int := 1;
    installed int;
begin
    perform pg_advisory_xact_lock(${schema}.lock_key('/chat schema'));
    if to_regprocedure('${schema}.chat_schema_versions()') is not null then
        execute 'select version from ${schema}.chat_schema_versions()' into installed;
    end if;
    if installed > version then
        raise 'the chat has version %, so the functions of version % must not replace its own', installed, version;
    end if;
    execute format('create or replace function ${schema}.chat_schema_versions(out version int, out oldest int) '
                   'language sql stable as %L', format('select %s, %s', version, oldest));
end $$;
