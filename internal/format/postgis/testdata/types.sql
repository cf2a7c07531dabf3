CREATE TYPE mood AS ENUM ('sad', 'très bien');
CREATE TYPE pair AS (a int, b text);
CREATE DOMAIN price AS numeric(9, 2);
CREATE DOMAIN dear AS price CHECK (VALUE > 0);
CREATE DOMAIN prices AS numeric(20, 3)[];
CREATE TABLE types (
  id int, "Small ""One""" int2, "a.b" int8, "select" float4, "größe %s" float8, "it's\" bool,
  words text, short varchar(5), padded char(3), bytes bytea, key uuid,
  day date, clock time, moment timestamp, instant timestamptz, doc json, docb jsonb,
  mood mood, dear dear, medium numeric(18, 4), wide numeric(38, 10), hundreds numeric(3, -2), bare numeric,
  ints int[], texts text[], moods mood[], dears dear[], prices prices,
  bares numeric[], days date[], flags bool[], keys uuid[], docs jsonb[],
  spans interval[], square int[][], span interval, address inet, pair pair, zoned timetz,
  geom geometry(Point, 4326), geog geography);
INSERT INTO types VALUES (
  1, -32768, -9223372036854775808, 1.5, 0.1, true,
  E'é\n"', '', 'a', '\x00ff', '00112233-4455-6677-8899-aabbccddeeff',
  '1969-12-31', '23:59:59.999999', '1999-12-31 23:59:59.000001', '2024-06-01 12:00+02',
  '{"b": 1,  "a": 2}', '{"b": 1,  "a": 2}',
  'très bien', 0.05, -99999999999999.9999, -1234567890123456789012345678.0123456789, 12300, 21220.77,
  '{1,NULL,-3}', '{"",NULL,"a,b"}', '{sad,NULL}', '{0.01,NULL}', '{-0.001,12345678901234567.891}',
  '{0.5,NULL}', '{2000-01-01}', '{t,f,NULL}',
  '{00112233-4455-6677-8899-aabbccddeeff}', '{"[1]",NULL}',
  '{1 day,NULL}', '{{1,2},{3,4}}', '1 mon 2 days', '10.0.0.1', (NULL, NULL), '12:00+02', 'POINT(1 2)', 'POINT(3 4)');
INSERT INTO types (id) VALUES (2);
INSERT INTO types (id, "select", "größe %s", bare, bares, day, moment, instant, ints, bytes)
  VALUES (3, 'NaN', '-Infinity', 'Infinity', '{NaN,-Infinity}', 'infinity', '-infinity', 'infinity', '{}', ''),
         (4, NULL, NULL, 'NaN', NULL, '-infinity', 'infinity', '-infinity', '{NULL}', NULL);
