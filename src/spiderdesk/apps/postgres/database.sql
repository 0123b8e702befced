-- All that is in one database. It runs no view or function of the agent's.
WITH schemas AS (SELECT * FROM pg_namespace WHERE nspname !~ '^pg_' AND nspname <> 'information_schema'),
of_extensions AS (SELECT objid FROM pg_depend WHERE deptype = 'e'),
relations AS (
    SELECT c.*, nspname || '.' || relname AS path FROM pg_class c JOIN schemas s ON s.oid = relnamespace
    WHERE relkind IN ('r', 'p', 'v', 'm', 'f', 'S') AND c.oid NOT IN (TABLE of_extensions)
),
columns AS (
    SELECT path, relowner, a.* FROM relations r JOIN pg_attribute a ON attrelid = r.oid
    WHERE attnum > 0 AND NOT attisdropped
),
functions AS (
    SELECT p.*, nspname || '.' || proname || '(' || oidvectortypes(proargtypes) || ')' AS path
    FROM pg_proc p JOIN schemas s ON s.oid = pronamespace WHERE p.oid NOT IN (TABLE of_extensions)
),
this AS (SELECT * FROM pg_database WHERE datname = current_database()),
-- A function that runs as its owner lends the owner's rights, so even its default grant counts.
lists (path, part, given, usual) AS (
    SELECT path, '', relacl, acldefault(CASE relkind WHEN 'S' THEN 's' ELSE 'r' END::"char", relowner) FROM relations
    UNION ALL SELECT path, ' (' || attname || ')', attacl, NULL FROM columns
    UNION ALL SELECT path, '', coalesce(proacl, acldefault('f', proowner)),
        CASE WHEN prosecdef THEN ARRAY[makeaclitem(proowner, proowner, 'EXECUTE', false)]
        ELSE acldefault('f', proowner) END FROM functions
    UNION ALL SELECT nspname, '', nspacl, acldefault('n', nspowner) FROM schemas
    UNION ALL SELECT 'database', '', datacl, acldefault('d', datdba) FROM this
    UNION ALL SELECT 'future objects', concat(' (', defaclobjtype, ' in ', defaclnamespace::regnamespace, ')'),
        defaclacl, NULL FROM pg_default_acl
),
grants AS (
    SELECT path || ' to ' || CASE grantee WHEN 0 THEN 'PUBLIC' ELSE pg_get_userbyid(grantee) END AS name,
        string_agg(privilege || part, ', ' ORDER BY privilege, part) AS privileges
    FROM lists, LATERAL (
        (SELECT grantee, privilege_type || CASE WHEN is_grantable THEN ' WITH GRANT OPTION' ELSE '' END AS privilege
            FROM aclexplode(given) EXCEPT SELECT grantee, privilege_type FROM aclexplode(usual))
        UNION ALL (SELECT grantee, 'no ' || privilege_type FROM aclexplode(usual)
            EXCEPT SELECT grantee, 'no ' || privilege_type FROM aclexplode(given))
    ) unusual
    WHERE cardinality(given) > 0 GROUP BY 1
    UNION ALL SELECT path || ' to nobody', 'not even its owner' FROM lists WHERE cardinality(given) = 0 AND part = ''
),
items (name, facts) AS (
    SELECT path, json_build_object(
        'kind', concat(relkind, relpersistence),
        'owner', pg_get_userbyid(relowner),
        'comment', obj_description(r.oid, 'pg_class'),
        'options', reloptions,
        'definition', CASE WHEN relkind IN ('v', 'm') THEN left(md5(pg_get_viewdef(r.oid, true)), 12) END,
        'rows', CASE WHEN relkind NOT IN ('r', 'p', 'm') OR NOT relispopulated OR path = ANY ('{UNREAD}') THEN NULL
            WHEN pg_relation_size(r.oid) > 256 << 20 THEN pg_relation_size(r.oid) || ' bytes'
            ELSE substring(query_to_xml(format(
                'SELECT concat(count(*), '' rows, '', sum(hashtext(textin(record_out(t.*))))) AS d FROM %s t',
                r.oid::regclass), false, true, '')::text FROM '<d>(.*)</d>') END,
        'columns', (
            SELECT coalesce(json_object_agg(attname, concat_ws(' ',
                format_type(atttypid, atttypmod), CASE WHEN attnotnull THEN 'NOT NULL' END,
                'DEFAULT ' || pg_get_expr(adbin, adrelid, true), nullif(attidentity::text, ''),
                nullif(attcollation, 100)::regcollation, col_description(attrelid, attnum))), '{}')
            FROM columns LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum) WHERE attrelid = r.oid),
        'constraints', (
            SELECT coalesce(json_object_agg(pg_get_constraintdef(oid, true), true), '{}')
            FROM pg_constraint WHERE conrelid = r.oid),
        'indexes', (
            SELECT coalesce(json_object_agg(definition, copies), '{}') FROM (
                SELECT CASE WHEN indisunique THEN 'UNIQUE ' ELSE '' END
                    || substring(pg_get_indexdef(indexrelid, 0, true) FROM ' USING (.*)') AS definition,
                    count(*) AS copies
                FROM pg_index WHERE indrelid = r.oid
                    AND indexrelid NOT IN (SELECT conindid FROM pg_constraint WHERE contype <> 'f') GROUP BY 1) i),
        'triggers', (
            SELECT coalesce(json_object_agg(tgname, concat(pg_get_triggerdef(oid, true), ' ', tgenabled)), '{}')
            FROM pg_trigger WHERE tgrelid = r.oid AND NOT tgisinternal),
        'rules', (
            SELECT coalesce(json_object_agg(rulename, pg_get_ruledef(oid, true)), '{}')
            FROM pg_rewrite WHERE ev_class = r.oid AND rulename <> '_RETURN'),
        'row security', concat(relrowsecurity, relforcerowsecurity),
        'policies', (
            SELECT coalesce(json_object_agg(polname, concat_ws(' ', polcmd, polpermissive, polroles::regrole[],
                pg_get_expr(polqual, polrelid, true), pg_get_expr(polwithcheck, polrelid, true))), '{}')
            FROM pg_policy WHERE polrelid = r.oid))
    FROM relations r
    UNION ALL SELECT path, json_build_object(
        'owner', pg_get_userbyid(proowner),
        'definition', CASE WHEN prokind <> 'a' THEN left(md5(pg_get_functiondef(oid)), 12) END)
    FROM functions
    UNION ALL SELECT nspname || '.' || typname, json_build_object('definition', concat_ws(' ',
        nullif(typbasetype, 0)::regtype, CASE WHEN typnotnull THEN 'NOT NULL' END, typdefault,
        (SELECT string_agg(enumlabel, ', ' ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = t.oid),
        (SELECT string_agg(pg_get_constraintdef(oid, true), ' ' ORDER BY conname)
            FROM pg_constraint WHERE contypid = t.oid)))
    FROM pg_type t JOIN schemas s ON s.oid = typnamespace WHERE typtype IN ('d', 'e')
    UNION ALL SELECT 'schemas', (SELECT json_object_agg(nspname, pg_get_userbyid(nspowner)) FROM schemas)
    UNION ALL SELECT 'extensions', (SELECT json_object_agg(extname, extversion) FROM pg_extension)
    UNION ALL SELECT 'grants', (SELECT coalesce(json_object_agg(name, privileges), '{}') FROM grants)
    UNION ALL SELECT 'settings', (
        SELECT json_build_object('owner', pg_get_userbyid(datdba), 'connections', datconnlimit, 'defaults', (
            SELECT setconfig FROM pg_db_role_setting WHERE setdatabase = this.oid AND setrole = 0)) FROM this)
)
SELECT json_object_agg(name, facts) FROM items
