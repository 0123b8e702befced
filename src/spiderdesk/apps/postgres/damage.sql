-- Each way to damage this database and the roles: its kind, its item, its SQL, and the SQL that undoes it.
WITH relations AS (
    SELECT c.*, c.oid::regclass AS name, nspname || '.' || relname AS path,
        ARRAY[current_database(), nspname || '.' || relname]::text[] AS item,
        format('%I.stray', nspname) AS renamed,
        format('COPY %s TO ''/opt/postgres/data/undamaged'' (FORMAT binary); ', c.oid::regclass) AS keep,
        format('DELETE FROM %1$s; COPY %1$s FROM ''/opt/postgres/data/undamaged'' (FORMAT binary); VACUUM %1$s',
            c.oid::regclass) AS restore
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    WHERE relkind IN ('r', 'v', 'm') AND nspname !~ '^pg_' AND nspname <> 'information_schema'
        AND c.oid NOT IN (SELECT objid FROM pg_depend WHERE deptype = 'e')
),
tables AS (SELECT * FROM relations WHERE relkind = 'r'),
filled AS (
    SELECT * FROM tables
    WHERE query_to_xml(format('SELECT 1 AS one FROM %s LIMIT 1', name), false, true, '')::text <> ''
),
-- A loader's own columns start with an underscore.
free_columns AS (
    SELECT DISTINCT ON (t.oid) t.*, attname, CASE WHEN atttypid IN ('text'::regtype, 'varchar'::regtype)
        THEN format('''#'' || substr(%I, 2)', attname) ELSE format('%I + 1', attname) END AS changed
    FROM filled t JOIN pg_attribute ON attrelid = t.oid
    WHERE attnum > 0 AND NOT attisdropped AND attname !~ '^_' AND attgenerated = '' AND attidentity = ''
        AND atttypid = ANY ('{text,varchar,int4,int8,numeric,float8,date}'::regtype[])
        AND NOT EXISTS (SELECT FROM pg_constraint WHERE conrelid = t.oid AND attnum = ANY (conkey))
        AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = t.oid AND indisunique AND attnum = ANY (indkey))
    ORDER BY t.oid, attnum
),
roles AS (
    SELECT *, ARRAY[CASE WHEN rolcanlogin THEN 'roles' ELSE 'groups' END, rolname]::text[] AS item
    FROM pg_roles WHERE oid >= 16384 AND NOT rolcreaterole AND NOT rolbypassrls
),
damage (kind, item, script, undo, removes) AS (
    -- A rename leaves nothing under the name, and is undone without making its dependants again.
    SELECT 'a table or view is gone', item, format('ALTER TABLE %s RENAME TO stray', name),
        format('ALTER TABLE %s RENAME TO %I', renamed, relname), true FROM relations
    UNION ALL SELECT 'a table is emptied', item || 'rows'::text, keep || format('DELETE FROM %s', name), restore, true
    FROM filled
    UNION ALL SELECT 'a row is deleted', item || 'rows'::text,
        keep || format('DELETE FROM %1$s WHERE ctid = (SELECT max(ctid) FROM %1$s)', name), restore, false FROM filled
    UNION ALL SELECT 'a value is changed', item || 'rows'::text, keep || format(
        'UPDATE %1$s SET %2$I = %3$s WHERE ctid = (SELECT min(ctid) FROM %1$s WHERE %2$I IS NOT NULL)',
        name, attname, changed), restore, false FROM free_columns
    WHERE query_to_xml(format('SELECT 1 AS one FROM %s WHERE %I IS NOT NULL LIMIT 1', name, attname), false, true, '')
        ::text <> ''
    UNION ALL SELECT 'a row is repeated', item || 'rows'::text,
        keep || format('INSERT INTO %1$s SELECT * FROM %1$s LIMIT 1', name), restore, false FROM filled t
    WHERE NOT EXISTS (SELECT FROM pg_index WHERE indrelid = t.oid AND indisunique)
        AND NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = t.oid AND concat(attidentity, attgenerated) <> '')
    UNION ALL SELECT 'a column is renamed', item || ARRAY['columns', attname::text],
        format('ALTER TABLE %s RENAME %I TO stray', name, attname),
        format('ALTER TABLE %s RENAME stray TO %I', name, attname), false FROM free_columns WHERE NOT relispartition
    UNION ALL SELECT 'a view is emptied', item || 'definition'::text,
        format('%s SELECT * FROM (%s) v WHERE false', start, query), start || query, true
    FROM relations, rtrim(pg_get_viewdef(oid), ';') query, concat(
        'CREATE OR REPLACE VIEW ', name, ' WITH (' || array_to_string(reloptions, ', ') || ')', ' AS ') start
    WHERE relkind = 'v'
    UNION ALL SELECT 'a constraint is dropped', item || ARRAY['constraints', pg_get_constraintdef(c.oid, true)],
        format('ALTER TABLE %s DROP CONSTRAINT %I', name, conname),
        format('ALTER TABLE %s ADD CONSTRAINT %I %s', name, conname, pg_get_constraintdef(c.oid)), false
    FROM tables t JOIN pg_constraint c ON conrelid = t.oid AND NOT relispartition
    WHERE contype IN ('c', 'f') OR contype IN ('p', 'u')
        AND NOT EXISTS (SELECT FROM pg_depend WHERE refobjid IN (c.oid, conindid) AND deptype = 'n')
    UNION ALL SELECT 'an index is dropped', item || ARRAY['indexes', CASE WHEN indisunique THEN 'UNIQUE ' ELSE '' END
        || substring(pg_get_indexdef(indexrelid, 0, true) FROM ' USING (.*)')],
        format('DROP INDEX %s', indexrelid::regclass), pg_get_indexdef(indexrelid), false
    FROM relations r JOIN pg_index ON indrelid = r.oid AND NOT relispartition
    WHERE indexrelid NOT IN (SELECT conindid FROM pg_constraint)
    UNION ALL SELECT 'a trigger is added', item || '{triggers,stray}'::text[],
        format('CREATE TRIGGER stray BEFORE UPDATE ON %s FOR EACH ROW '
            'EXECUTE FUNCTION suppress_redundant_updates_trigger()', name),
        format('DROP TRIGGER stray ON %s', name), false FROM tables
    UNION ALL SELECT 'a policy is added', item || '{policies,stray}'::text[],
        format('CREATE POLICY stray ON %s USING (false)', name), format('DROP POLICY stray ON %s', name), false
    FROM tables
    UNION ALL SELECT 'the owner is changed', item || 'owner'::text, format('ALTER TABLE %s OWNER TO postgres', name),
        format('ALTER TABLE %s OWNER TO %s', name, relowner::regrole), false FROM tables WHERE relowner <> 10
    UNION ALL SELECT 'everyone is granted a right', ARRAY[item[1], 'grants', path || ' to PUBLIC'],
        format('GRANT DELETE ON %s TO PUBLIC', name), format('REVOKE DELETE ON %s FROM PUBLIC', name), false
    FROM relations WHERE NOT has_table_privilege('public', oid, 'DELETE')
    UNION ALL SELECT 'a right is revoked', ARRAY[item[1], 'grants', path || ' to ' || pg_get_userbyid(grantee)],
        format('REVOKE %s ON %s FROM %s', privilege_type, name, grantee::regrole),
        format('GRANT %s ON %s TO %s', privilege_type, name, grantee::regrole), true
    FROM relations, aclexplode(relacl) WHERE grantee NOT IN (0, relowner) AND NOT is_grantable
    UNION ALL SELECT 'a role is gone', item, format('ALTER ROLE %I RENAME TO stray', rolname),
        format('ALTER ROLE stray RENAME TO %I', rolname), true FROM roles
    UNION ALL SELECT 'a role is given a power', item || 'powers'::text, format('ALTER ROLE %I CREATEDB', rolname),
        format('ALTER ROLE %I NOCREATEDB', rolname), false FROM roles WHERE NOT rolcreatedb
    UNION ALL SELECT 'a role is added', '{roles,stray}', 'CREATE ROLE stray LOGIN', 'DROP ROLE stray', false
    UNION ALL SELECT 'a setting is changed', ARRAY[current_database(), 'settings', 'defaults']::text[],
        format('ALTER DATABASE %I SET enable_hashjoin = off', current_database()),
        format('ALTER DATABASE %I RESET enable_hashjoin', current_database()), false
)
SELECT json_agg(json_build_array(kind, item, script, undo, removes) ORDER BY kind, item) FROM damage
