"""Asks a model for one turn, through whatever its service does."""

import asyncio
import functools
import logging
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from time import sleep
from typing import Any, NamedTuple

from httpx2 import AsyncClient
from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import ModelAPIError
from pydantic_ai.messages import ModelMessage, ModelResponse
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.profiles import ModelProfile, merge_profile
from pydantic_ai.profiles.openai import OpenAIModelProfile

from spiderdesk.actions.reasoning import separate
from spiderdesk.agents.models import faults
from spiderdesk.agents.models.connection import connect
from spiderdesk.agents.models.cost import total, usage_of
from spiderdesk.agents.models.endpoint import Endpoint
from spiderdesk.agents.models.faults import Fault
from spiderdesk.agents.models.finish import Finish, finish_of, reason_given
from spiderdesk.agents.models.request_settings import not_sent, settings_for
from spiderdesk.agents.models.wire import Wire
from spiderdesk.agents.options import AgentOptions
from spiderdesk.episodes import Usage
from spiderdesk.errors import ModelUnavailable, RunStopped, SpiderdeskError

REQUEST_SECONDS = 600.0
_LONGEST_ACCOUNT = 300

_log = logging.getLogger(__name__)
# Connecting imports an SDK, whose circular imports are not safe on two threads at once.
_connecting = threading.Lock()
_announcing = threading.Lock()
_announced: set[tuple[Endpoint, str]] = set()


class Prompt(NamedTuple):
    messages: Sequence[ModelMessage]
    shortened_to: dict[str, int] | None
    """How much it holds, if that is less than the options ask for."""


@dataclass
class Answer:
    response: ModelResponse
    text: str
    """Without any reasoning."""
    usage: Usage | None
    finish: Finish
    details: dict[str, Any]

    @property
    def shortfall(self) -> str:
        """Why the reply is not whole, in words for the model. Empty if it is."""
        return self.finish.value


class _TooLong(SpiderdeskError):
    pass


class ModelClient:
    """For one episode. Neither its answers nor its errors hold the key."""

    def __init__(
        self,
        endpoint: Endpoint,
        options: AgentOptions,
        profile: ModelProfile | None = None,
        connect: Callable[[Endpoint, AgentOptions, AsyncClient, ModelProfile | None], Model] = connect,
        cache: bool = False,
    ) -> None:
        """`cache` is for a conversation that only grows. It asks Claude to cache each prompt whole."""
        self._endpoint = endpoint
        self._options = options
        self._wire = Wire(endpoint)
        self._connect = functools.partial(connect, endpoint, options, self._wire.client)
        self._profile = profile
        self._loop = asyncio.Runner()
        with _connecting:
            self.model = self._connect(profile)
        self._answered = False
        self._paid: list[Usage] = []
        """For each reply of this turn, the failed ones too."""
        self._settings = settings_for(endpoint, options, REQUEST_SECONDS)
        if cache:
            self._settings["cache"] = True

    def close(self) -> None:
        self._loop.run(self._wire.client.aclose())
        self._loop.close()

    def ask(self, prompts: Iterable[Prompt], tools: ModelRequestParameters | None = None) -> Answer:
        """The answer to the first of `prompts`, which grow shorter, that fits the model's context."""
        self._paid = []
        details: dict[str, Any] = {}
        account = ""
        try:
            for prompt in prompts:
                try:
                    response = self._persist(prompt.messages, tools, details)
                except _TooLong as error:
                    account = str(error)
                    continue
                if prompt.shortened_to:
                    news = f"prompts do not fit ({account}), so the model sees less than the options say"
                    _announce(self._endpoint, "shortened_to", news)
                return self._answer(response, details | {"shortened_to": prompt.shortened_to})
            raise SpiderdeskError(f"even the shortest prompt is too long for {self._endpoint} ({account})")
        except SpiderdeskError as error:
            error.usage = total(self._paid)
            raise

    def _answer(self, response: ModelResponse, details: dict[str, Any]) -> Answer:
        if not self._answered and (left_out := not_sent(self._options, self._wire.sent)):
            details["not_sent"] = left_out
            _announce(self._endpoint, "not_sent", f"this model refuses {' and '.join(left_out)}, so it runs without")
        self._answered = True
        for holder in (response, *response.parts):
            for name in {"content", "args", "provider_details"} & vars(holder).keys():
                setattr(holder, name, self._cleaned(getattr(holder, name)))
        finish, told = finish_of(response, self._endpoint.api), response.provider_details or {}
        reasoning, text = separate(response.text or "")
        details |= {
            "finish_reason": finish is not Finish.WHOLE and finish.name.lower(),
            "refusal": told.get("refusal"),
            "thinking": "\n".join(filter(None, [response.thinking, reasoning])),
            "thinking_dropped": sum(
                each["type"] == "thinking_dropped" for each in told.get("input_transformations", ())
            ),
        }
        return Answer(response, text, total(self._paid), finish, {k: v for k, v in details.items() if v})

    def _persist(
        self, messages: Sequence[ModelMessage], tools: ModelRequestParameters | None, details: dict[str, Any]
    ) -> ModelResponse:
        failures = Counter[Fault]()
        while True:
            try:
                return self._request(messages, tools)
            except Exception as error:  # noqa: BLE001 - an SDK's error of any kind may quote the key
                fault, account = faults.fault_of(error), self._one_line(faults.account_of(error))
                retry_after: float | None = getattr(error, "retry_after", None)
            if self._wire.redirect:
                fault, account = Fault.REJECTED, self._one_line(self._wire.redirect)
            if fault is Fault.REFUSED:
                return ModelResponse([], finish_reason="content_filter", provider_details={"refusal": account})
            if fault is Fault.REJECTED and "max_completion_tokens" in account and self._rename_token_limit():
                continue
            if fault not in (Fault.OUTAGE, Fault.RATE_LIMIT):
                raise self._error_for(fault, account)
            retries = details.setdefault("retries", [])
            failures[fault] += 1
            if failures[fault] > (faults.RATE_LIMIT_RETRIES if fault is Fault.RATE_LIMIT else faults.RETRIES):
                raise ModelUnavailable(f"{self._endpoint} did not answer in {len(retries) + 1} tries ({account})")
            seconds = faults.backoff(failures[fault] - 1) if retry_after is None else retry_after
            if seconds > faults.LONGEST_RETRY_AFTER_SECONDS:
                later = f"asks for a wait of {seconds / 60:.0f} minutes; run the same command then"
                raise RunStopped(f"{self._endpoint} {later} ({account})")
            retries.append(account)
            _log.warning("%s: trying again in %.0f s (%s)", self._endpoint, seconds, account)
            sleep(seconds)

    def _request(self, messages: Sequence[ModelMessage], tools: ModelRequestParameters | None) -> ModelResponse:
        request = model_request(self.model, messages, model_settings=self._settings, model_request_parameters=tools)
        response = self._loop.run(request)
        # A request that a filter turned away has no provider's reply, and no price.
        if response.usage.has_values() or response.finish_reason != "content_filter":
            self._paid.append(usage_of(response, self._endpoint, self._wire.cost))
        if finish_of(response, self._endpoint.api) is Finish.BROKEN:
            reason = reason_given(response)
            raise ModelAPIError(
                self._endpoint.name, "the reply broke off" + f" with the reason {reason}" * bool(reason)
            )
        return response

    def _rename_token_limit(self) -> bool:
        """Switch to `max_completion_tokens`, unless that is done."""
        if self.model.profile.get("openai_chat_supports_max_completion_tokens", True):
            return False
        profile = merge_profile(self._profile, OpenAIModelProfile(openai_chat_supports_max_completion_tokens=True))
        self.model = self._connect(profile)
        return True

    def _error_for(self, fault: Fault, account: str) -> SpiderdeskError:
        endpoint = self._endpoint
        match fault:
            case Fault.TOO_LONG:
                return _TooLong(account)
            case Fault.WRONG_KEY if endpoint.key:
                return RunStopped(f"the key in {endpoint.key_variable} was refused for {endpoint} ({account})")
            case Fault.WRONG_KEY if endpoint.signs_in:
                return RunStopped(f"the cloud's credentials are missing or were refused for {endpoint} ({account})")
            case Fault.WRONG_KEY:
                how = "name the variable that holds it with --api-key-env"
                return RunStopped(f"the server wants a key for {endpoint}; {how} ({account})")
            case Fault.FLAGGED:
                return SpiderdeskError(f"the moderation in front of {endpoint} blocked the request ({account})")
            case Fault.WRONG_MODEL:
                check = "--model and --base-url" if endpoint.base_url else "--model"
                return RunStopped(f"the model {endpoint} was not found; check {check} ({account})")
            case Fault.NO_CREDIT:
                return RunStopped(f"the account has no credit or quota left for {endpoint} ({account})")
        # Every episode's first request has the same form, so the others would be rejected too.
        kind = SpiderdeskError if self._answered else RunStopped
        return kind(f"{endpoint} rejected the request ({account})")

    def _one_line(self, account: str) -> str:
        line = " ".join(self._endpoint.without_key(account).split())
        return "".join(filter(str.isprintable, line[:_LONGEST_ACCOUNT]))

    def _cleaned(self, value: Any) -> Any:
        if isinstance(value, str):
            return sendable(self._endpoint.without_key(value))
        if isinstance(value, dict):
            return {self._cleaned(name): self._cleaned(each) for name, each in value.items()}
        return [self._cleaned(each) for each in value] if isinstance(value, list) else value


def _announce(endpoint: Endpoint, key: str, news: str) -> None:
    """Once in a process, however many episodes meet it. `key` is where the turns record it."""
    with _announcing:
        if (endpoint, key) not in _announced:
            _announced.add((endpoint, key))
            _log.warning("%s: %s; see `%s` in the turns' details", endpoint, news, key)


def sendable(text: str) -> str:
    """Without lone surrogates, which JSON can carry in but UTF-8 cannot carry out."""
    return text.encode(errors="replace").decode()


def fewer(count: int) -> Iterator[int]:
    """From `count` down to 0, in steps that are large enough for a long history."""
    while count > 0:
        yield count
        count -= max(1, count // 3)
    yield 0
