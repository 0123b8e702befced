"""A run's summary and its episodes as CSV."""

from spiderdesk.report.document import as_csv
from spiderdesk.report.failures import TAGS
from spiderdesk.report.layout import Figures, flattened, quality_columns, screen_in_words, stand_ins_of

_COUNTS = ("passed", "failed", "error", "total")
_EFFORT = ("mean_turns", "turns_against_reference", "input_tokens", "output_tokens", "cost", "seconds")
_EPISODE_COLUMNS = (
    "task seed instruction attempt status score partial ending tags turns reference_turns seconds input_tokens "
    "output_tokens cost failed_checks error set"
).split()
_LAST_COLUMNS = (
    "reasoning_tokens cache_read_tokens cache_write_tokens shortened_turns observations partial_observations "
    "unsettled_observations"
).split()
_TRACK_COLUMNS = ("track", "track_given", "screen", "gui_actions", "code_actions")


def summary_csv(summary: Figures) -> str:
    rows = [
        {
            **row,
            **row["failures"],
            **quality_columns(row["quality"]),
            **{f"pass@{each['k']}": each["pass_at_k"]["value"] for each in row["attempts"]},
            **{f"pass^{each['k']}": each["pass_all_k"]["value"] for each in row["attempts"]},
        }
        for row in flattened(summary)
    ]
    by_k = [f"pass{sign}{each['k']}" for sign in "@^" for each in summary["attempts"]]
    tags = list(TAGS | summary["failures"])
    columns = ["split", "group", *_COUNTS, "success_rate", "low", "high", "templates", *by_k, *_EFFORT, *tags, "set"]
    columns += [*_LAST_COLUMNS, *_TRACK_COLUMNS, "passed_with_code", *quality_columns(None)]
    return as_csv(columns, (dict.fromkeys(tags, 0) | row | _in_every_row(summary) for row in rows))


def episodes_csv(summary: Figures) -> str:
    def row(episode: Figures) -> Figures:
        failed = [f"{check['name']}: {check['reason']}" for check in episode["checks"] if not check["passed"]]
        marks = {"stand_ins": " ".join(stand_ins_of(summary, episode)), "fault": faulty.get(episode["task"])}
        return {**episode, **marks, "tags": " ".join(episode["tags"]), "failed_checks": "\n".join(failed)}

    faulty = summary.get("published", {}).get("faulty", {})
    columns = [*_EPISODE_COLUMNS, *_LAST_COLUMNS, "tries", *_TRACK_COLUMNS, "quality"]
    columns += ["stand_ins", "fault"] * ("published" in summary)
    return as_csv(columns, (row(episode) | _in_every_row(summary) for episode in summary["episodes"]))


def _in_every_row(summary: Figures) -> Figures:
    return {name: summary[name] for name in ("set", "track", "track_given")} | {"screen": screen_in_words(summary)}
