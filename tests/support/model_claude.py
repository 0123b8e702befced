"""Anthropic's documented rules for thinking blocks and the prompt cache, for the scripted server."""

import base64
import hashlib
import io
import json
import math
import re

from PIL import Image

# https://platform.claude.com/docs/en/build-with-claude/preserved-thinking
BINDS_THINKING = re.compile(r"claude-((fable|mythos)-5[.-][12]|(opus|sonnet|haiku)-5[.-]5)")
# https://platform.claude.com/docs/en/build-with-claude/prompt-caching
MOST_BREAKPOINTS, LOOKBACK_BLOCKS, SHORTEST_CACHED = 4, 20, 512
# https://platform.claude.com/docs/en/build-with-claude/vision
PATCH_PIXELS, MOST_IMAGES, MANY_IMAGES, LONGEST_SIDE_OF_MANY = 28, 100, 20, 2000
# https://platform.claude.com/docs/en/about-claude/pricing
TOOLSET_TOKENS = 4500
# An assumption: Anthropic publishes no tokenizer.
CHARACTERS_A_TOKEN = 3


def blocks_of(body):
    """In the order that the service reads them."""
    system = body.get("system") or []
    blocks = [*body.get("tools", ()), *([{"type": "text", "text": system}] if isinstance(system, str) else system)]
    return blocks + [{**block, "role": message["role"]} for message in body["messages"] for block in message["content"]]


def prefixes(blocks):
    """A digest of all that comes before each block, and then one of the whole. Breakpoints may move freely."""
    digest = hashlib.sha256()
    digests = [digest.hexdigest()]
    for block in blocks:
        digest.update(json.dumps({**block, "cache_control": None}, sort_keys=True).encode())
        digests.append(digest.hexdigest())
    return digests


def thinks(body):
    asked = body.get("thinking", {}).get("type")
    return asked in ("adaptive", "enabled") or bool(BINDS_THINKING.search(body["model"]))


def signature(body, thinking, prefix):
    bound = prefix if BINDS_THINKING.search(body["model"]) else ""
    return hashlib.sha256(f"{thinking}{bound}".encode()).hexdigest()


def broken_rule(body):
    blocks = blocks_of(body)
    for block, prefix in zip(blocks, prefixes(blocks), strict=False):
        if block["type"] == "thinking" and block["signature"] != signature(body, block["thinking"], prefix):
            return "Invalid `signature` in `thinking` block. The block is bound to a different conversation"
    last = body["messages"][-2]["content"] if len(body["messages"]) > 1 else []
    is_manual = body.get("thinking", {}).get("type") == "enabled"
    if is_manual and any(block["type"] == "tool_use" for block in last) and last[0]["type"] != "thinking":
        return "a final assistant message must start with a thinking block"
    if len(_breakpoints(body, blocks)) > MOST_BREAKPOINTS:
        return f"A maximum of {MOST_BREAKPOINTS} blocks with cache_control may be provided"
    images = list(_images(blocks))
    if len(images) > MOST_IMAGES:
        return "Too much media"
    if len(images) > MANY_IMAGES and any(max(_size(image)) > LONGEST_SIDE_OF_MANY for image in images):
        return "At least one of the image dimensions exceed max allowed size for many-image requests"
    return None


def _images(blocks):
    for block in blocks:
        if block["type"] == "image":
            yield block
        elif isinstance(block.get("content"), list):
            yield from _images(block["content"])


def _size(image):
    return Image.open(io.BytesIO(base64.b64decode(image["source"]["data"]))).size


def tokens_in(block):
    match block:
        case {"type": "image", "source": {"data": _}}:
            return math.prod(math.ceil(side / PATCH_PIXELS) for side in _size(block))
        case {"type": "tool_result", "content": list(content)}:
            return sum(map(tokens_in, content))
        case {"type": kind} if kind.startswith("computer"):
            return TOOLSET_TOKENS
    text = block.get("text") or block.get("thinking") or json.dumps(block.get("input", block.get("content")))
    return math.ceil(len(text) / CHARACTERS_A_TOKEN)


class Cache:
    """An entry is written at each breakpoint, and found by looking back from one. None expires."""

    def __init__(self):
        self._entries = set()

    def usage(self, body):
        blocks = blocks_of(body)
        digests, sizes = prefixes(blocks), [tokens_in(block) for block in blocks]
        ends = [end for end in _breakpoints(body, blocks) if sum(sizes[:end]) >= SHORTEST_CACHED]
        # A run of calls, or of results, counts as one block, except on Bedrock.
        kinds = [block["type"] for block in blocks] + [None]
        in_runs = () if "bedrock" in body.get("anthropic_version", "") else ("tool_use", "tool_result")
        places = [end for end in range(1, len(kinds)) if not kinds[end - 1] == kinds[end] in in_runs]
        near = [place for end in ends for place in [each for each in places if each <= end][-LOOKBACK_BLOCKS:]]
        read = sum(sizes[: max((place for place in near if digests[place] in self._entries), default=0)])
        cached = sum(sizes[: max(ends, default=0)])
        self._entries.update(digests[end] for end in ends)
        return {
            "input_tokens": sum(sizes) - cached,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": cached - read,
        }


def _breakpoints(body, blocks):
    marked = [place for place, block in enumerate(blocks, 1) if block.get("cache_control")]
    return marked + [len(blocks)] * bool(body.get("cache_control"))
