"""What lies before an agent in one episode: the steps that are left, its turns, and the words that it is given."""

from spiderdesk.desktop import Desktop
from spiderdesk.desktop.app import App, load_apps
from spiderdesk.desktop.track import offers_shell
from spiderdesk.episodes.spec import EpisodeSpec
from spiderdesk.errors import UsageError
from spiderdesk.tasks.steps import Finding, Step, click, press, write
from spiderdesk.tasks.task import Task
from spiderdesk.wording import counted


class Plan:
    """The first `start_at` of the solution's steps are done for the agent, and so is any signing in before them.

    It needs no desktop, so what cannot work is refused before one starts.
    """

    def __init__(self, task: Task, spec: EpisodeSpec) -> None:
        if obstacle := task.obstacle(spec.network, spec.track):
            raise UsageError(f"{task.id} cannot run here: {obstacle}")
        steps, start_at = task.steps(), spec.start_at
        if start_at and (obstacle := task.solution_obstacle(spec.track)):
            raise UsageError(f"{task.id} cannot start at a later step: {obstacle}")
        if start_at and start_at >= len(steps):
            has = counted(len(steps), "step")
            raise UsageError(f"{task.id} has {has}, so start_at is 0 to {len(steps) - 1}, not {start_at}")
        locked = apps_with_sign_in(task) if spec.signed_out else []
        signing_in = [step for app in locked for step in _signing_in(app)]
        self.done = [*signing_in, *steps[:start_at]] if start_at else []
        self.left = steps[start_at:] if start_at else [*signing_in, *steps]
        usual = task.turn_limit_for(self.left) if steps else task.turn_limit()
        self.turn_limit = usual if spec.max_steps == "task" else spec.max_steps
        self._task, self._style = task, spec.instruction
        self._notes = [
            f"The password for {app.sign_in.title} is {app.sign_in.password}" for app in locked if app.sign_in
        ]
        if start_at:
            place = "the files as they are" if spec.track == "shell" else "the screen as it is"
            self._notes.append(f"Someone has begun this, rightly so far. Carry on from {place}.")
        self.instruction([])  # A style that the task lacks is refused.

    def instruction(self, notes: list[str]) -> str:
        return self._task.instruction(self._style, [*self._notes, *notes], self.left)


def offer_to_shell(desktop: Desktop) -> list[str]:
    """Make the applications reachable, if the track has a shell. Returns the notes that tell the agent how."""
    if not offers_shell(desktop.track):
        return []
    notes = [f"- {note}" for app in desktop.apps.values() if (note := app.offer_to_shell(desktop))]
    # A request may speak of "this workbook", which the screen would show.
    if desktop.track == "shell":
        notes[:0] = (
            f"- The shell starts in {target}" if app == "terminal" else f"- Your colleague had this open: {target}"
            for app, target in dict.fromkeys(desktop.opened)
        )
    return ["\n".join(["For working from the shell:", *notes])] if notes else []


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
