from collections.abc import Iterable

from spiderdesk.apps import postgres
from spiderdesk.checks import compare_catalogue, compare_text
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite import postgres as pg
from spiderdesk.suite.postgres._database import create_all, open_shop, psql
from spiderdesk.tasks import Check, Output, Solution, Step, Task, alternative, click, near_miss, write

OLD_GRANTS = "CREATE ROLE reporting; GRANT SELECT ON orders, refunds TO reporting; GRANT SELECT ON customers TO PUBLIC"
GRANTS = "SELECT relname, relacl::text FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind = 'r'"
CLOSE = "REVOKE SELECT ON customers FROM PUBLIC"
REOPEN = "GRANT SELECT ON customers TO reporting"
# By column, so that a grant on a table equals one on all of its columns. A role can use those that it is a member of.
PRIVILEGES = """
    WITH reach AS (
        SELECT r.rolname AS role, g.oid AS via, c.oid AS relation, relname
        FROM pg_roles r, pg_roles g, pg_class c JOIN pg_namespace n ON n.oid = relnamespace
        WHERE pg_has_role(r.oid, g.oid, 'MEMBER') AND relkind IN ('r', 'p', 'v', 'm')
            AND nspname !~ '^pg_' AND nspname <> 'information_schema'
            AND has_schema_privilege(g.oid, n.oid, 'USAGE') AND has_database_privilege(r.oid, 'shop', 'CONNECT')
    )
    SELECT role, relname || '.' || attname AS object, verb || suffix AS privilege
    FROM reach JOIN pg_attribute ON attrelid = relation AND attnum > 0 AND NOT attisdropped,
        unnest('{SELECT,INSERT,UPDATE,REFERENCES}'::text[]) verb, unnest(ARRAY['', ' WITH GRANT OPTION']) suffix
    WHERE has_column_privilege(via, relation, attnum, verb || suffix)
    UNION SELECT role, relname, verb FROM reach, unnest('{DELETE,TRUNCATE,TRIGGER,MAINTAIN}'::text[]) verb
    WHERE has_table_privilege(via, relation, verb)
"""
# Its own, and those of each role that it can become. A predefined role, such as pg_monitor, is a power too.
POWERS = """
    SELECT DISTINCT power FROM pg_roles r, pg_roles g, LATERAL (VALUES
        ('LOGIN', r.rolcanlogin), ('SUPERUSER', g.rolsuper), ('CREATEDB', g.rolcreatedb),
        ('CREATEROLE', g.rolcreaterole), ('REPLICATION', g.rolreplication), ('BYPASSRLS', g.rolbypassrls),
        ('CREATE', has_database_privilege(g.oid, 'shop', 'CREATE') OR has_schema_privilege(g.oid, 'public', 'CREATE')),
        ('ADMIN OPTION', pg_has_role(r.oid, g.oid, 'MEMBER WITH ADMIN OPTION')), (g.rolname::text, g.rolname ~ '^pg_')
    ) powers (power, held) WHERE r.rolname = '{}' AND pg_has_role(r.oid, g.oid, 'MEMBER') AND held
"""
# What reporting can do beside reading the tables.
OTHER_RIGHTS = """
    SELECT 'schema ' || verb FROM unnest('{USAGE,CREATE}'::text[]) verb
    WHERE has_schema_privilege('reporting', 'public', verb)
    UNION ALL SELECT 'database ' || verb FROM unnest('{CONNECT,TEMPORARY,CREATE}'::text[]) verb
    WHERE has_database_privilege('reporting', 'shop', verb)
"""
# Whatever else everyone could do, the new role or reporting could do too, and their own checks would show it.
OPEN_TO_ALL = "SELECT has_any_column_privilege('public', 'public.orders', 'SELECT')"
OWNER_RIGHTS = """
    SELECT bool_and(has_table_privilege('analyst', name, verb))
    FROM unnest('{public.orders,public.customers}'::text[]) name,
        unnest('{SELECT,INSERT,UPDATE,DELETE,TRUNCATE,REFERENCES,TRIGGER,MAINTAIN}'::text[]) verb
"""


class GrantSupportAccess(Task):
    version = 2
    category, interface, apps = "warehousing", "gui", pg.APPS

    def prepare(self) -> None:
        company = self.company
        self.tables: dict[str, Records] = {
            "customers": company.customers,
            "orders": company.orders(200),
            "refunds": company.refunds(40),
        }
        self.role = self.random.choice(company.customers).email.partition("@")[0].replace(".", "_")
        self.password = f"{self.random.choice(company.products).name.split()[0]}-{self.random.randrange(1000, 9999)}"
        self.hidden = ["email", self.random.choice(("signed_up", "region"))]
        self.editable = self.random.choice(("status", "channel"))
        self.shown = [column for column in vars(company.customers[0]) if column not in self.hidden]
        self.login = f"CREATE ROLE {self.role} LOGIN PASSWORD '{self.password}'"
        self.grants = (
            f"GRANT SELECT, UPDATE ({self.editable}) ON orders TO {self.role}; "
            f"GRANT SELECT ({', '.join(self.shown)}) ON customers TO {self.role}"
        )

    def request(self) -> str:
        return f"""
            A new colleague in support needs the shop database. Make the login role {self.role}, with the password
            {self.password} and no special powers. In the tables themselves, it must be able to read all of orders,
            update only the {self.editable} column of orders, and read every column of customers except
            {" and ".join(self.hidden)}.

            It must be able to do nothing else with the tables, by any route, nor pass its rights on. Check that no
            older grant undermines that. The role reporting must end up able to do exactly what it can do now. Do not
            change the data.
        """

    def set_up(self, desktop: Desktop) -> None:
        open_shop(desktop, create_all(self.tables) + OLD_GRANTS)

    def solution(self) -> Solution:
        return {
            "Make the role": [
                *pg.menu("Login/Group Roles", "Create", "Login/Group Role"),
                pg.fill("Name", self.role),
                pg.tab("Definition"),
                Step("Enter the password.", click("password-text", "Password"), write(self.password)),
                pg.tab("Privileges"),
                pg.switch("Can login?"),
                pg.save(),
            ],
            "Set the privileges": [
                Step("Select shop in the tree.", click("static", "shop")),
                pg.open_query_tool(),
                pg.query("Query relacl in pg_class, to see who has what on each table", GRANTS, "relacl"),
                pg.statement(
                    "Give reporting what it has only through PUBLIC, and revoke that from PUBLIC",
                    f"{REOPEN}; {CLOSE}",
                    "REVOKE",
                ),
                pg.statement(
                    "Grant the role what it needs, naming the columns where it gets only some", self.grants, "GRANT"
                ),
            ],
        }

    def reads(self, *tables: str) -> list[dict[str, str]]:
        columns = [f"{table}.{column}" for table in tables for column in vars(self.tables[table][0])]
        return [{"object": column, "privilege": "SELECT"} for column in columns]

    def as_role(self, sql: str) -> Output:
        client = postgres.client_command("psql", "-XAtwc", sql, role=self.role)
        return Output(f"PGPASSWORD={self.password} {client}", user=postgres.SERVER_USER)

    def checks(self) -> Iterable[Check]:
        yield Check("The role signs in with its password", self.as_role("SELECT session_user"), compare_text, self.role)
        work = f"""
            WITH amended AS (UPDATE public.orders SET {self.editable} = 'x' WHERE false RETURNING *)
            SELECT count(*) FROM (SELECT {", ".join(self.shown)} FROM public.customers) shown
        """
        customers = str(len(self.tables["customers"]))
        yield Check("It can work as soon as it has signed in", self.as_role(work), compare_text, customers)
        yield Check(
            "It has no special powers", psql(POWERS.format(self.role), name="powers.txt"), compare_text, "LOGIN"
        )
        rights = psql(PRIVILEGES)
        hidden = [f"customers.{column}" for column in self.hidden]
        needed = [right for right in self.reads("orders", "customers") if right["object"] not in hidden]
        needed.append({"object": f"orders.{self.editable}", "privilege": "UPDATE"})
        yield Check("It can do just what it needs", rights, compare_catalogue, needed, within={"role": self.role})
        before = self.reads(*self.tables)
        yield Check("reporting can do what it could", rights, compare_catalogue, before, within={"role": "reporting"})
        others, usual = psql(OTHER_RIGHTS, name="others.txt"), "schema USAGE\ndatabase CONNECT\ndatabase TEMPORARY"
        yield Check("reporting's other rights are the same", others, compare_text, usual, ordered=False)
        yield Check("The orders are not open to all", psql(OPEN_TO_ALL, name="open.txt"), compare_text, "f")
        yield Check("The tables' owner keeps its rights", psql(OWNER_RIGHTS, name="owner.txt"), compare_text, "t")

    def may_change(self) -> Iterable[str]:
        """The rights may go to the role, or to a group of any name."""
        places = ("public.orders", "public.customers", "public", "database")
        return [f"postgres/roles/{self.role}", *(f"postgres/shop/grants/{place} to *" for place in places)]

    @near_miss
    def overlooks_the_public_grant(self, desktop: Desktop) -> None:
        postgres.run_sql(desktop, f"{self.login}; {self.grants}")

    @near_miss
    def locks_reporting_out(self, desktop: Desktop) -> None:
        postgres.run_sql(desktop, f"{self.login}; {self.grants}; {CLOSE}")

    @near_miss
    def opens_the_orders_to_all(self, desktop: Desktop) -> None:
        postgres.run_sql(desktop, f"{self.login}; {self.grants}; {CLOSE}; {REOPEN}; GRANT SELECT ON orders TO PUBLIC")

    @near_miss
    def lets_it_watch_the_server(self, desktop: Desktop) -> None:
        script = f"{self.login} IN ROLE pg_monitor; {self.grants}; {CLOSE}; {REOPEN}"
        postgres.run_sql(desktop, script, role=postgres.SUPERUSER)

    @alternative
    def grants_through_a_group(self, desktop: Desktop) -> None:
        every_column = ", ".join(vars(self.tables["orders"][0]))
        grants = self.grants.replace(self.role, "support").replace("SELECT,", f"SELECT ({every_column}),")
        grants += "; GRANT CONNECT ON DATABASE shop TO support; GRANT USAGE ON SCHEMA public TO support"
        postgres.run_sql(desktop, f"CREATE ROLE support; {self.login} IN ROLE support; {grants}; {CLOSE}; {REOPEN}")
