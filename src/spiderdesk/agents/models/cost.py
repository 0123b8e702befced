"""Tokens and their price: the service's own figure, or else from the list that comes with genai-prices."""

import contextlib
from collections.abc import Sequence
from dataclasses import fields, replace

from pydantic_ai.messages import ModelResponse

from spiderdesk.agents.models.endpoint import Endpoint, price_list
from spiderdesk.episodes import Usage


def usage_of(response: ModelResponse, endpoint: Endpoint, reported_cost: float | None) -> Usage:
    used = response.usage
    # SGLang counts reasoning at the top of `usage`, where pydantic-ai takes it for a detail.
    reasoning = used.output_reasoning_tokens or used.details.get("reasoning_tokens", 0)
    cost = _cost(response, endpoint) if reported_cost is None else reported_cost
    return Usage(
        used.input_tokens, used.output_tokens, cost, reasoning, used.cache_read_tokens, used.cache_write_tokens
    )


def total(tries: Sequence[Usage]) -> Usage | None:
    """A failed try that reports no tokens does not make the cost of the others unknown."""
    counted = [each for each in tries if each != Usage()] or tries
    if not counted:
        return None
    costs = [each.cost for each in counted if each.cost is not None]
    names = [each.name for each in fields(Usage) if each.name != "cost"]
    tokens = {name: sum(getattr(each, name) for each in counted) for name in names}
    return Usage(**tokens, cost=sum(costs) if len(costs) == len(counted) else None)


def _cost(response: ModelResponse, endpoint: Endpoint) -> float | None:
    if response.usage.cost is not None:
        return float(response.usage.cost)
    if not response.usage.input_tokens:
        return None
    # Behind a proxy, the address says nothing of the price, and the reply may not name the model.
    vendor = price_list(endpoint.provider)
    names = filter(None, [endpoint.name, endpoint.plain_name, response.model_name])
    listed = [replace(response, pricing_provider=vendor, model_name=name) for name in names]
    # A cloud's price depends on the name that was asked for, which holds the region.
    for priced in listed if endpoint.provider in ("bedrock", "vertex") else [response, *listed]:
        with contextlib.suppress(LookupError, ValueError):
            return float(priced.cost().total_price)
    return None
