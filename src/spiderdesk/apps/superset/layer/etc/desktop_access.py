"""Two ways in besides the sign-in page: one for the desktop's browser, and one for set-ups and evidence."""

# mypy: disable-error-code="import-not-found"
from typing import Any

from flask import Flask, has_request_context, redirect, request
from flask_appbuilder.utils.base import get_safe_redirect
from flask_login import current_user, login_user
from permission_search import SearchablePermissions
from superset.extensions import csrf, security_manager
from superset.security import SupersetSecurityManager
from superset.utils.log import DBEventLogger

PRIVATE = "desktop.private"
"""The WSGI key that marks a request from the private socket. No header can set it."""
_ADMIN_ID = 1


def _is_private() -> bool:
    return bool(has_request_context() and request.environ.get(PRIVATE))


class SecurityManager(SupersetSecurityManager):  # type: ignore[misc]
    permission_view_menu_api = SearchablePermissions

    def request_loader(self, request: Any) -> Any:
        """A private request acts as the administrator, or as the user that it names."""
        if not _is_private():
            return super().request_loader(request)
        name = request.headers.get("X-User")
        return self.find_user(username=name) if name else self.get_user_by_id(_ADMIN_ID)


class EventLogger(DBEventLogger):  # type: ignore[misc]
    def log(self, *arguments: Any, **details: Any) -> None:
        """Set-ups and evidence show neither in the action log nor among the recent items."""
        if not _is_private():
            super().log(*arguments, **details)


def _sign_in() -> Any:
    """The desktop's user is Superset's administrator, as with a single sign-on."""
    if not current_user.is_authenticated:
        login_user(security_manager.get_user_by_id(_ADMIN_ID))
    return redirect(get_safe_redirect(request.args.get("next", "/")))


def install(app: Flask) -> None:
    app.add_url_rule("/login/desktop", "desktop_sign_in", _sign_in)
    protect = csrf.protect
    csrf.protect = lambda **options: None if _is_private() else protect(**options)
