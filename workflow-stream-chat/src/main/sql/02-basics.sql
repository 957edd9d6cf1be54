-- Times, hashes and JSON, which every other topic uses.

create or replace function ${schema}.chat_time(stamp bigint) returns timestamptz language sql immutable as $$
    select timezone('UTC', timestamp '1970-01-01' + stamp * interval '1 microsecond')
$$;

create or replace function ${schema}.chat_clock() returns bigint language sql as $$
    select (date_part('epoch', clock_timestamp()) * 1000000)::bigint
$$;

create or replace function ${schema}.chat_hash(id text) returns bigint language sql immutable as $$
    select hashtextextended(id, 0)
$$;

-- PostgreSQL's operators refuse JSON with a NUL or a lone surrogate, so this puts U+FFFD in their place.
create or replace function ${schema}.chat_readable(value json) returns json language sql immutable as $$
    select regexp_replace(replace(value::text, E'\\\\', E'\\u005c'), E'\\\\u(0000|d[89a-f]..)', E'\\\\ufffd', 'gi')::json
$$;
