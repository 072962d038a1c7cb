"""Each provider's wire format: reading a request, with that provider's own rules, and streaming a reply.

`stream` yields SSE payloads. Its `words` come from the server, which may pause or cut them.
"""

import base64
import json

from tests.support.media import check_media, media_in
from tests.support.script import Call, Message, Request, require

INPUT_TOKENS, CACHED_TOKENS, OUTPUT_TOKENS = 100, 40, 20


def _halves(text):
    return text[: len(text) // 2], text[len(text) // 2 :]


def _text(content):
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content or [])


def _request(system, messages, tools, body):
    request = Request(system, messages, tools, body)
    check_media(request.media)
    return request


class ChatCompletions:
    @staticmethod
    def key(headers):
        return headers.get("Authorization", "").removeprefix("Bearer ")

    @staticmethod
    def read(body):
        require(body.get("stream"), "this server only streams")
        system, *rest = body["messages"]
        if system["role"] != "system":
            system, rest = {"content": ""}, body["messages"]
        messages = []
        for given in rest:
            require(given["role"] in ("user", "assistant", "tool"), f"unexpected role {given['role']}")
            require(given.get("tool_calls") != [], "tool_calls is an empty array")
            calls = given.get("tool_calls") or []
            messages.append(
                Message(
                    given["role"],
                    _text(given.get("content")),
                    [Call(c["function"]["name"], c["function"]["arguments"], c["id"]) for c in calls],
                    given.get("tool_call_id", ""),
                    given.get("reasoning_content", ""),
                    calls[0].get("extra_content", {}).get("google", {}).get("thought_signature", "") if calls else "",
                    media_in(given.get("content")),
                )
            )
        return _request(
            _text(system["content"]), messages, [t["function"]["name"] for t in body.get("tools", [])], body
        )

    @staticmethod
    def stream(reply, words, model):
        def chunk(delta, finish=None):
            choices = [{"index": 0, "delta": delta, "finish_reason": finish}]
            return {
                "id": "chatcmpl-1",
                "object": "chat.completion.chunk",
                "created": 1,
                "model": model,
                "choices": choices,
            }

        yield chunk({"role": "assistant", "content": ""})
        for piece in filter(None, _halves(reply.reasoning)):
            yield chunk({"reasoning_content": piece})
        for word in words:
            yield chunk({"content": word})
        for index, call in enumerate(reply.calls):
            start = {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
            if reply.signature and index == 0:
                start["extra_content"] = {"google": {"thought_signature": reply.signature}}
            if not reply.index_calls:
                yield chunk({"tool_calls": [start]})
                continue
            first, second = _halves(call.arguments)
            yield chunk(
                {"tool_calls": [{**start, "index": index, "function": {"name": call.name, "arguments": first}}]}
            )
            yield chunk({"tool_calls": [{"index": index, "function": {"arguments": second}}]})
        yield chunk({}, reply.finish or ("tool_calls" if reply.calls else "stop"))
        usage = {
            "prompt_tokens": INPUT_TOKENS,
            "completion_tokens": OUTPUT_TOKENS,
            "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
            "prompt_tokens_details": {"cached_tokens": CACHED_TOKENS},
        }
        yield {**chunk({}), "choices": [], "usage": usage}
        yield "[DONE]"


class Responses:
    key = ChatCompletions.key

    @staticmethod
    def read(body):
        require(body.get("store") is False, "this organization keeps no data, so store must be false")
        messages, system = [], body.get("instructions") or ""
        for item in body["input"]:
            kind = item.get("type", "message")
            if item.get("role") in ("system", "developer"):
                system += _text(item["content"])
            elif kind == "function_call_output":
                messages.append(Message("tool", _text(item["output"]), call_id=item["call_id"]))
            elif item.get("role") == "user":
                messages.append(Message("user", _text(item["content"]), media=media_in(item["content"])))
            else:
                if not messages or messages[-1].role != "assistant":
                    messages.append(Message("assistant"))
                if kind == "reasoning":
                    require(item.get("encrypted_content"), "an unstored reasoning item needs its encrypted_content")
                    messages[-1].reasoning, messages[-1].signature = _text(item["summary"]), item["encrypted_content"]
                elif kind == "function_call":
                    messages[-1].calls.append(Call(item["name"], item["arguments"], item["call_id"]))
                else:
                    messages[-1].text += _text(item["content"])
        return _request(system, messages, [tool["name"] for tool in body.get("tools", [])], body)

    @staticmethod
    def stream(reply, words, model):
        response = {"id": "resp_1", "object": "response", "created_at": 1, "model": model, "output": []}
        done = []

        def event(kind, **fields):
            return {"type": f"response.{kind}", "output_index": len(done), "sequence_number": 0, **fields}

        def finish(item):
            finished = event("output_item.done", item=item)
            done.append(item)
            return finished

        yield event("created", response={**response, "status": "in_progress"})
        if reply.reasoning:
            item = {"type": "reasoning", "id": "rs_1", "summary": []}
            where = {"item_id": "rs_1", "summary_index": 0}
            yield event("output_item.added", item=item)
            yield event("reasoning_summary_part.added", part={"type": "summary_text", "text": ""}, **where)
            yield event("reasoning_summary_text.delta", delta=reply.reasoning, **where)
            summary = [{"type": "summary_text", "text": reply.reasoning}]
            yield finish({**item, "summary": summary, "encrypted_content": reply.signature})
        if reply.text:
            item = {"type": "message", "id": "msg_1", "role": "assistant", "status": "in_progress", "content": []}
            yield event("output_item.added", item=item)
            for word in words:
                yield event("output_text.delta", item_id="msg_1", content_index=0, delta=word, logprobs=[])
            content = [{"type": "output_text", "text": reply.text, "annotations": []}]
            yield finish({**item, "status": "completed", "content": content})
        for call in reply.calls:
            item = {
                "type": "function_call",
                "id": f"fc_{call.id}",
                "call_id": call.id,
                "name": call.name,
                "arguments": "",
            }
            yield event("output_item.added", item=item)
            for piece in _halves(call.arguments):
                yield event("function_call_arguments.delta", item_id=item["id"], delta=piece)
            yield finish({**item, "arguments": call.arguments, "status": "completed"})
        usage = {
            "input_tokens": INPUT_TOKENS,
            "input_tokens_details": {"cached_tokens": CACHED_TOKENS},
            "output_tokens": OUTPUT_TOKENS,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
        }
        yield event("completed", response={**response, "status": "completed", "output": done, "usage": usage})


class AnthropicMessages:
    @staticmethod
    def key(headers):
        require(headers.get("anthropic-version"), "the anthropic-version header is required")
        return headers.get("x-api-key") or ChatCompletions.key(headers)

    @staticmethod
    def read(body):
        require(body.get("max_tokens"), "max_tokens is required")
        messages = []
        for given in body["messages"]:
            blocks = given["content"]
            require(blocks, "a message's content is empty")
            require(all(b["text"].strip() for b in blocks if b["type"] == "text"), "a text block is blank")
            results = [block for block in blocks if block["type"] == "tool_result"]
            require(blocks[: len(results)] == results, "tool_result blocks must come first")
            messages += [Message("tool", _text(b["content"]), call_id=b["tool_use_id"]) for b in results]
            if len(results) == len(blocks):
                continue
            message = Message(given["role"], _text(blocks), media=media_in(blocks))
            for block in blocks:
                if block["type"] == "thinking":
                    require(block.get("signature"), "a thinking block needs its signature")
                    message.reasoning, message.signature = block["thinking"], block["signature"]
                elif block["type"] == "tool_use":
                    require(body.get("tools"), "tool_use blocks need tools to be defined")
                    message.calls.append(Call(block["name"], json.dumps(block["input"]), block["id"]))
            messages.append(message)
        return _request(_text(body.get("system")), messages, [tool["name"] for tool in body.get("tools", [])], body)

    @staticmethod
    def stream(reply, words, model):
        usage = {
            "input_tokens": INPUT_TOKENS - CACHED_TOKENS,
            "cache_read_input_tokens": CACHED_TOKENS,
            "output_tokens": 1,
        }
        message = {"id": "msg_1", "type": "message", "role": "assistant", "model": model, "content": [], "usage": usage}
        yield {"type": "message_start", "message": message}
        blocks = []
        if reply.reasoning:
            thinking = {"type": "thinking_delta", "thinking": reply.reasoning}
            signature = {"type": "signature_delta", "signature": reply.signature}
            blocks.append(({"type": "thinking", "thinking": "", "signature": ""}, [thinking, signature]))
        if reply.text:
            blocks.append(({"type": "text", "text": ""}, ({"type": "text_delta", "text": word} for word in words)))
        for call in reply.calls:
            deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in _halves(call.arguments)]
            blocks.append(({"type": "tool_use", "id": call.id, "name": call.name, "input": {}}, deltas))
        for index, (block, deltas) in enumerate(blocks):
            yield {"type": "content_block_start", "index": index, "content_block": block}
            for delta in deltas:
                yield {"type": "content_block_delta", "index": index, "delta": delta}
            yield {"type": "content_block_stop", "index": index}
        ending = {"stop_reason": "tool_use" if reply.calls else "end_turn", "stop_sequence": None}
        yield {"type": "message_delta", "delta": ending, "usage": {"output_tokens": OUTPUT_TOKENS}}
        yield {"type": "message_stop"}


class GeminiContents:
    @staticmethod
    def key(headers):
        return headers.get("x-goog-api-key", "")

    @staticmethod
    def read(body):
        messages = []
        for content in body["contents"]:
            require(content["role"] in ("user", "model") and content["parts"], "a content needs a role and parts")
            message = Message("assistant" if content["role"] == "model" else "user")
            for part in content["parts"]:
                if response := part.get("functionResponse"):
                    text = "".join(map(str, response["response"].values()))
                    messages.append(Message("tool", text, call_id=response["id"]))
                elif call := part.get("functionCall"):
                    if not message.calls:
                        require(part.get("thoughtSignature"), "a function call is missing its thought_signature")
                        message.signature = base64.urlsafe_b64decode(part["thoughtSignature"]).decode()
                    message.calls.append(Call(call["name"], json.dumps(call.get("args", {})), call["id"]))
                elif part.get("thought"):
                    message.reasoning += part["text"]
                elif "inlineData" in part:
                    message.media += media_in([part])
                else:
                    message.text += part["text"]
            if not any("functionResponse" in part for part in content["parts"]) or message.text:
                messages.append(message)
        tools = [found["name"] for tool in body.get("tools", []) for found in tool["functionDeclarations"]]
        return _request(_text(body.get("systemInstruction", {}).get("parts")), messages, tools, body)

    @staticmethod
    def stream(reply, words, model):
        def chunk(parts, **candidate):
            return {"candidates": [{"content": {"role": "model", "parts": parts}, **candidate}], "modelVersion": model}

        if reply.reasoning:
            yield chunk([{"text": reply.reasoning, "thought": True}])
        for word in words:
            yield chunk([{"text": word}])
        calls = [{"functionCall": {"id": c.id, "name": c.name, "args": json.loads(c.arguments)}} for c in reply.calls]
        if calls and reply.signature:
            calls[0]["thoughtSignature"] = base64.b64encode(reply.signature.encode()).decode()
        usage = {
            "promptTokenCount": INPUT_TOKENS,
            "cachedContentTokenCount": CACHED_TOKENS,
            "candidatesTokenCount": OUTPUT_TOKENS,
            "totalTokenCount": INPUT_TOKENS + OUTPUT_TOKENS,
        }
        yield {**chunk(calls or [{"text": ""}], finishReason="STOP"), "usageMetadata": usage}


def dialect_for(path):
    path = path.partition("?")[0]
    endings = {
        "/v1/chat/completions": ChatCompletions,
        "/v1/responses": Responses,
        "/v1/messages": AnthropicMessages,
        ":streamGenerateContent": GeminiContents,
    }
    return next((dialect for ending, dialect in endings.items() if path.endswith(ending)), None)
