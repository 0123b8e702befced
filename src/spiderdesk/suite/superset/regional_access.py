import operator
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from spiderdesk.checks import compare_json
from spiderdesk.company import REGIONS, Company, totals
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite import superset as ui
from spiderdesk.suite.neighbours import page_text
from spiderdesk.suite.superset import charts, objects
from spiderdesk.suite.superset._project import SupersetTask, grouped, reading, recorded, returns
from spiderdesk.tasks import Check, Finding, Solution, Step, alternative, click, near_miss, press, see

DASHBOARD, LEAD, COLLEAGUE = "Regional sales", "area_lead", "controller"
SALES = charts.aggregate("SUM", "amount")
# A copy of Gamma, which the user has already, gives nothing more.
FURTHER_RIGHTS = """
    WITH rights AS (
        SELECT trim(r.name) AS role, p.name AS action, permission_view_id FROM ab_role r
        JOIN ab_permission_view_role ON role_id = r.id JOIN ab_permission_view pv ON pv.id = permission_view_id
        JOIN ab_permission p ON p.id = permission_id
    )
    SELECT DISTINCT action FROM rights WHERE role = '{}' AND action != 'datasource_access'
        AND permission_view_id NOT IN (SELECT permission_view_id FROM rights WHERE role = 'Gamma')
"""
# A regular rule applies to the roles that it names, and a base rule to all the others.
OTHERS_RULES = """
    SELECT DISTINCT rule.name FROM row_level_security_filters rule, ab_role role
    WHERE trim(role.name) != '{}' AND CASE filter_type
        WHEN 'Regular' THEN role.id IN (SELECT role_id FROM rls_filter_roles WHERE rls_filter_id = rule.id)
        ELSE role.name IN ('Admin', 'Alpha', 'Auditors')
            AND role.id NOT IN (SELECT role_id FROM rls_filter_roles WHERE rls_filter_id = rule.id) END
"""


@dataclass(frozen=True)
class Budget:
    budget_id: int
    territory: str
    amount: float


class RegionalAccess(SupersetTask):
    version = 2
    category, datasets = "it-service", ("orders", "budgets", "customers")

    def prepare(self) -> None:
        self.region = self.random.choice(REGIONS)
        self.role, self.code = f"{self.region} sales", f"T{self.random.randint(10, 99)}-{self.region.upper()}"
        self.clauses = {"orders": f"region = '{self.region}'", "budgets": f"territory = '{self.code}'"}

    def tables(self, company: Company) -> dict[str, Records]:
        draw = company.random("budgets")
        codes = [self.code if each == self.region else f"T{draw.randint(10, 99)}-{each.upper()}" for each in REGIONS]
        budgets = [Budget(number, code, draw.randrange(40, 900) * 10.0) for number, code in enumerate(codes * 12, 1)]
        return {"orders": company.orders(600), "budgets": budgets, "customers": company.customers}

    def history(self, desktop: Desktop) -> None:
        objects.add_chart(desktop, "Sales", "orders", charts.table(["region"], SALES))
        objects.add_chart(desktop, "Targets", "budgets", charts.table(["territory"], SALES))
        objects.add_chart(desktop, "Customers", "customers", charts.big_number("count"))
        objects.add_dashboard(desktop, DASHBOARD, [["Sales", "Targets"]])
        objects.add_user(desktop, LEAD, "Gamma")
        objects.add_user(desktop, COLLEAGUE, "Gamma")
        objects.add_role(desktop, "Auditors", self.datasets, [COLLEAGUE])

    def request(self) -> str:
        return f"""
            Superset's user {LEAD} now runs the {self.region} region, and needs the dashboard {DASHBOARD}. Make a role
            “{self.role}” and add it to that user's. Whoever has the role can query the datasets behind that dashboard's
            charts and no other, and in each gets only the rows of the {self.region} region. Everyone else must go on
            seeing what they see now.
        """

    def solution(self) -> Solution:
        code = Finding("the region's code", lambda seen: re.search(rf"T\d\d-{self.region.upper()}", page_text(seen)))

        def rule(dataset: str, clause: Callable[[], str], which: str) -> list[Step]:
            return [
                Step("Click + Rule.", click("push-button", "plus Rule"), see("dialog")),
                ui.fill("Rule Name", f"{self.region} {dataset}", "Give the rule a name."),
                ui.add_choice("Datasets", f"public.{dataset}", f"Add the {which} dataset to Datasets.", dataset),
                ui.add_choice("Roles", self.role),
                ui.fill("Clause", clause, "As Clause, type the condition for that dataset's rows of the region."),
                Step("Click Add.", ui.submit("Add").moves, see("table-cell", f"{self.region} {dataset}")),
            ]

        def grant(dataset: str, which: str) -> Step:
            permission = f"datasource access [{objects.WAREHOUSE}].[{dataset}]"
            return ui.add_choice("Permissions", permission, f"Add datasource access on the {which} dataset.", dataset)

        return {
            "Find the datasets and their regions": [
                Step(f"Read which datasets the charts on {DASHBOARD} use.", see("link", "budgets")),
                Step("Open the dashboard, and read how each names a region.", click("link", DASHBOARD), code),
            ],
            "Make the role": [
                *ui.settings("List Roles"),
                ui.button("Role"),
                ui.fill("Role Name", self.role),
                grant("orders", "first"),
                grant("budgets", "second"),
                ui.submit("Save"),
            ],
            "Give it to the user": [ui.edit_row(self.role), ui.add_choice("Users", LEAD), ui.submit("Save")],
            "Restrict the rows": [
                *ui.settings("Row Level Security"),
                *rule("orders", lambda: self.clauses["orders"], "first"),
                Step("Reload the page.", press("f5")),
                *rule("budgets", lambda: f"territory = '{code.value[0]}'", "second"),
            ],
        }

    def checks(self) -> Iterable[Check]:
        held = f"""
            SELECT trim(name) AS name FROM ab_user_role JOIN ab_user u ON u.id = user_id
            JOIN ab_role r ON r.id = role_id WHERE username = '{LEAD}' AND trim(name) = '{self.role}'
        """
        yield recorded("The user has the role", held, [{"name": self.role}])
        yield recorded("The role gives no other right", FURTHER_RIGHTS.format(self.role), [])
        yield Check("It reaches just those datasets", reading(["reach", LEAD]), compare_json, ["budgets", "orders"])
        for dataset, column, own in (("orders", "region", self.region), ("budgets", "territory", self.code)):
            sums = totals(self.tables(self.company)[dataset], operator.attrgetter(column))
            for user, places in ((LEAD, [own]), (COLLEAGUE, list(sums))):
                rows = [{column: place, "amount": sums[place]} for place in places]
                yield returns(f"{user} gets the right {dataset}", grouped(dataset, [column], [SALES], user), rows)
        yield recorded("No rule restricts anyone else", OTHERS_RULES.format(self.role), [])

    def may_change(self) -> Iterable[str]:
        return [f"superset/roles/{self.role}", f"superset/users/{LEAD}/roles/{self.role}", "superset/rules/*"]

    def grant(self, desktop: Desktop, datasets: Sequence[str], clauses: dict[str, str]) -> None:
        role = objects.add_role(desktop, self.role, datasets, [LEAD])
        for dataset, clause in clauses.items():
            tables = [objects.id_of(desktop, "dataset", dataset)]
            objects.add(
                desktop,
                "rowlevelsecurity",
                name=dataset,
                filter_type="Regular",
                tables=tables,
                roles=[role],
                clause=clause,
            )

    @near_miss
    def restricts_only_the_orders(self, desktop: Desktop) -> None:
        self.grant(desktop, list(self.clauses), {"orders": self.clauses["orders"]})

    @near_miss
    def opens_every_dataset(self, desktop: Desktop) -> None:
        self.grant(desktop, self.datasets, self.clauses)

    @alternative
    def matches_the_codes_ending(self, desktop: Desktop) -> None:
        self.grant(desktop, list(self.clauses), self.clauses | {"budgets": f"territory ILIKE '%-{self.region}'"})
