"""A role's dialog searches permissions by columns that this Flask-AppBuilder refuses, so it would find none."""

# mypy: disable-error-code="import-not-found"
from flask_appbuilder.models.sqla.filters import FilterContains
from flask_appbuilder.security.sqla.apis import PermissionViewMenuApi


class SearchablePermissions(PermissionViewMenuApi):  # type: ignore[misc]
    def _init_properties(self) -> None:
        super()._init_properties()
        for column in ("permission.name", "view_menu.name"):
            self.search_columns.append(column)
            self._filters._search_filters[column] = [FilterContains(column, self.datamodel)]
