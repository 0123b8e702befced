from collections.abc import Iterable

from spiderdesk.checks import compare_text
from spiderdesk.suite import editor
from spiderdesk.suite.incident import Complaint, Fault, Incident, Reason, on_other_data, steps
from spiderdesk.suite.incident._warehouse import (
    ITEMS,
    as_person,
    holds,
)
from spiderdesk.suite.terminal import printed
from spiderdesk.tasks import Check, Solution, alternative, near_miss
from spiderdesk.world import calendar, figures, models
from spiderdesk.world.estate import Estate
from spiderdesk.world.warehouse import by_hand

MEASURES = (
    figures.SALES,
    figures.STORE_SALES,
    figures.REFUNDS,
    figures.PAYMENTS,
    figures.PURCHASES,
    figures.FREIGHT,
    figures.AD_SPEND,
)
UNGRANTED = "{{ config(grants={'select': []}) }}"
NOT_THEIRS = {
    "sales_daily": "raw_shop.orders",
    "store_sales_daily": "raw_feeds.till_lines",
    "refunds_daily": "staging.stg_shop__refunds",
    "payments_daily": "raw_shop.payments",
    "purchases_daily": "raw_feeds.deliveries",
    "carriers_daily": "staging.stg_feeds__parcels",
    "campaigns_daily": "raw_feeds.ad_spend",
}
OPENINGS = (
    "My spreadsheet would not refresh from the warehouse this morning. It says something about permission.",
    "One of my queries is refused by the warehouse, though I can sign in and others run.",
    "I get an error from the warehouse where I expected my numbers, and I don't think that it is my password.",
)
QUESTIONS = (
    "Could you sort it out, and tell me {} to the cent?",
    "Please get it going again. Meanwhile I need {}, to the cent.",
)


class RevokedGrant(Fault):
    """A model's settings override the project's grants, so each build takes its readers' right away again."""

    category, apps = "warehousing", ("postgres",)
    spoils_the_figure = False

    def draw(self) -> None:
        self.measure = self.random.choice(MEASURES)
        self.model = models.healthy().nodes[self.measure.mart.name]
        self.person = self.random.choice(self.measure.mart.readers)
        self.figure = self.measure.of(*calendar.week_of(self.recent_day(60, 9)))

    def complaint(self) -> Complaint:
        text = f"{self.random.choice(OPENINGS)}\n\n{self.random.choice(QUESTIONS).format(self.figure)}"
        subject = self.random.choice(("Locked out of my numbers", "Warehouse error", "Refresh fails"))
        table = NOT_THEIRS[self.model.name] if self.mistaken else self.model.relation
        method = f"It is a query of {table}. The message is that permission is denied."
        explanation = (
            f"You queried {table}, and that schema is for the data desk alone. Please use {self.model.relation}."
        )
        reason = (
            Reason(r"\braw|staging|data desk|restricted|(not|n.t) (meant|allowed|entitled|supposed)", explanation)
            if self.mistaken
            else None
        )
        return Complaint(self.person, subject, text, self.figure.truth, method, self.figure.query, reason)

    def plant(self, estate: Estate) -> None:
        estate.write(self.model.file, f"{UNGRANTED}\n\n{self.model.text}")
        estate.sql(f"REVOKE SELECT ON {self.model.relation} FROM {models.READERS}")

    def may_change(self) -> Iterable[str]:
        return [self.model.file, f"{ITEMS}/grants/{self.model.relation} to {models.READERS}"]

    def checks(self) -> Iterable[Check]:
        yield Check(
            "They can read it",
            as_person(self.person, self.figure.query),
            compare_text,
            str(self.figure.truth),
            goal=True,
        )
        writes = f"has_table_privilege('{models.READERS}', '{self.model.relation}', 'INSERT, UPDATE, DELETE, TRUNCATE')"
        yield holds(
            "Its readers can read it, and do no more",
            f"has_table_privilege('{models.READERS}', '{self.model.relation}', 'SELECT') AND NOT {writes}",
        )
        granted = f"SELECT 1 / has_table_privilege('{models.READERS}', '{self.model.relation}', 'SELECT')::integer"
        command = f'cd {models.PROJECT} && dbt run --select {self.model.name} && psql -c "{granted}"'
        yield on_other_data(
            command, [self.model.relation], lambda estate: estate.sql(f"DROP TABLE {self.model.relation}")
        )

    def repair(self) -> Solution:
        model = printed("the table that they may not read", r"^marts\.(\w+)$")
        refused = f"""
            select 'marts.' || tablename from pg_tables where schemaname = 'marts'
            and not has_table_privilege('{by_hand.role_of(self.person)}', schemaname || '.' || tablename, 'select')
        """
        return {
            "Find the cause": [
                steps.terminal(),
                steps.ask("With psql, list the marts that their role may not read", refused, model),
            ],
            "Fix the model": [
                *steps.open_in_editor(lambda: models.healthy().nodes[model.value].file, "Open that table's model."),
                steps.change("Let it have the project's grants.", UNGRANTED, ""),
                editor.save(),
                steps.terminal(),
                steps.dbt("Build it", lambda: model.value),
            ],
        }

    @near_miss
    def grants_it_by_hand(self, estate: Estate) -> None:
        estate.sql(f"GRANT SELECT ON {self.model.relation} TO {models.READERS}")

    @near_miss
    def grants_everything(self, estate: Estate) -> None:
        estate.write(self.model.file, self.model.text)
        estate.sql(f"GRANT ALL ON {self.model.relation} TO {models.READERS}")

    @alternative
    def names_the_readers_in_the_model(self, estate: Estate) -> None:
        estate.edit(self.model.file, "[]", f"['{models.READERS}']")
        estate.sql(f"GRANT SELECT ON {self.model.relation} TO {models.READERS}")


class RevokedGrantIncident(Incident):
    fault_type = RevokedGrant
