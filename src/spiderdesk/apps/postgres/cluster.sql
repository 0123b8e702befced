-- The server's databases and roles. A role that cannot log in is a group.
WITH roles AS (
    SELECT rolname, rolcanlogin, json_build_object(
        'powers', concat_ws(' ',
            CASE WHEN rolsuper THEN 'SUPERUSER' END, CASE WHEN rolcreatedb THEN 'CREATEDB' END,
            CASE WHEN rolcreaterole THEN 'CREATEROLE' END, CASE WHEN rolreplication THEN 'REPLICATION' END,
            CASE WHEN rolbypassrls THEN 'BYPASSRLS' END, CASE WHEN NOT rolinherit THEN 'NOINHERIT' END),
        'sign-in', concat_ws(' ', left(md5(rolpassword), 12), rolconnlimit, rolvaliduntil),
        'settings', (SELECT json_agg(setconfig ORDER BY setdatabase) FROM pg_db_role_setting WHERE setrole = r.oid),
        -- Whoever makes a role becomes a member of it.
        'member of', (
            SELECT coalesce(json_object_agg(DISTINCT pg_get_userbyid(roleid), admin_option), '{}')
            FROM pg_auth_members WHERE member = r.oid AND NOT rolcreaterole)
    ) AS facts
    FROM pg_authid r WHERE rolname !~ '^pg_'
)
SELECT json_build_object(
    'roles', (SELECT json_object_agg(rolname, facts) FROM roles WHERE rolcanlogin),
    'groups', (SELECT coalesce(json_object_agg(rolname, facts), '{}') FROM roles WHERE NOT rolcanlogin),
    'databases', (SELECT coalesce(json_agg(datname ORDER BY oid), '[]') FROM pg_database WHERE oid >= 16384))
