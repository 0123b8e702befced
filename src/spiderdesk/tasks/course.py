"""What lies before an agent in one episode: the steps that are left, and the words that it is given."""

from spiderdesk.desktop.app import App, load_apps
from spiderdesk.errors import UsageError
from spiderdesk.tasks.steps import Finding, Step, click, press, write
from spiderdesk.tasks.task import Task, turn_limit_for


class Course:
    """The first `start_at` of the solution's steps are done for the agent, and so is any signing in before them."""

    def __init__(self, task: Task, style: str, start_at: int = 0, signed_out: bool = False) -> None:
        steps = task.steps()
        if not isinstance(start_at, int) or not 0 <= start_at < max(len(steps), 1):
            raise UsageError(
                f"{task.id} has {len(steps)} steps, so start_at is 0 to {len(steps) - 1}, not {start_at!r}"
            )
        locked = apps_with_sign_in(task) if signed_out else []
        signing_in = [step for app in locked for step in _signing_in(app)]
        self.done = [*signing_in, *steps[:start_at]] if start_at else []
        self.left = steps[start_at:] if start_at else [*signing_in, *steps]
        self.turn_limit = turn_limit_for(self.left)
        notes = [f"The password for {app.sign_in.title} is {app.sign_in.password}" for app in locked if app.sign_in]
        if start_at:
            notes.append("Someone has begun this, rightly so far. Carry on from the screen as it is.")
        self.instruction = task.instruction(style, notes, self.left)


def apps_with_sign_in(task: Task) -> list[App]:
    return [app for name, app in load_apps(task.apps).items() if app.sign_in and name in task.app_names()]


def _signing_in(app: App) -> list[Step]:
    assert app.sign_in
    ready = Finding(f"{app.sign_in.title}, ready for input", lambda seen: app.is_ready(seen) or None)
    return [
        Step(
            f"Type the password into {app.sign_in.title}'s page.", click("password-text"), write(app.sign_in.password)
        ),
        Step("Sign in with Enter.", press("enter"), ready),
    ]
