"""A scripted model server for testing real coding agents on loopback. Stdlib only.

Speaks Anthropic Messages (/v1/messages), OpenAI Responses (/v1/responses) and
Chat Completions (/v1/chat/completions), streamed or not.

A script is a list of steps. Each model request takes the next step; the last repeats.
  {"text": "hi"}                             a final answer
  {"tool": "Write", "input": {...}}          a tool call (may also carry "text");
                                             a str input is a Responses custom tool call
  {"status": 429, "headers": {...}}          an HTTP error (optional "message", "error_type")
  {"text": "hi", "cut": true}                drop the connection in mid-stream
  {"text": "hi", "truncate": true}           stop reason: output token limit
  {"text": "hi", "refuse": true}             stop reason: the vendor's safeguards
  {"text": "hi", "error": {...}}             this error in mid-stream, after a status of 200
  {"text": "hi", "delay": 5}                 wait that many seconds first
  {"body": {...}}                            exactly this JSON, with "status" or 200

with MockModel(steps) as mock: ... mock.url, mock.requests
"""

import json
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

INPUT_TOKENS, CACHED_TOKENS, OUTPUT_TOKENS = 1000, 200, 50  # input excludes cached
ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}


def _stop_reason(step, **reasons):
    return next((reason for key, reason in reasons.items() if step.get(key)), None)


def messages(step, model, n):
    """Return (whole response, SSE events) in Anthropic Messages form."""
    blocks = []
    if "text" in step:
        blocks.append({"type": "text", "text": step["text"]})
    if "tool" in step:
        blocks.append({"type": "tool_use", "id": f"toolu_{n}", "name": step["tool"], "input": step["input"]})
    stop = _stop_reason(step, truncate="max_tokens", refuse="refusal", tool="tool_use") or "end_turn"
    usage = {
        "input_tokens": INPUT_TOKENS,
        "cache_read_input_tokens": CACHED_TOKENS,
        "cache_creation_input_tokens": 0,
        "output_tokens": OUTPUT_TOKENS,
    }
    whole = {
        "id": f"msg_{n}",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": blocks,
        "stop_reason": stop,
        "stop_sequence": None,
        "usage": usage,
    }
    opening = {**whole, "content": [], "stop_reason": None, "usage": {**usage, "output_tokens": 1}}
    events = [{"type": "message_start", "message": opening}]
    for index, block in enumerate(blocks):
        if block["type"] == "text":
            empty, delta = {**block, "text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            empty = {**block, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        events += [
            {"type": "content_block_start", "index": index, "content_block": empty},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    events += [
        {
            "type": "message_delta",
            "delta": {"stop_reason": stop, "stop_sequence": None},
            "usage": {"output_tokens": OUTPUT_TOKENS},
        },
        {"type": "message_stop"},
    ]
    if "error" in step:
        events[3:] = [{"type": "error", "error": step["error"]}]
    return whole, events


def responses(step, model, n):
    """Return (whole response, SSE events) in OpenAI Responses form."""
    items = []
    if "text" in step:
        items.append(
            {
                "type": "message",
                "id": f"msg_{n}",
                "role": "assistant",
                "status": "completed",
                "content": [{"type": "output_text", "text": step["text"], "annotations": []}],
            }
        )
    if "tool" in step:
        call = {"id": f"fc_{n}", "call_id": f"call_{n}", "name": step["tool"], "status": "completed"}
        if isinstance(step["input"], str):
            items.append({**call, "type": "custom_tool_call", "input": step["input"]})
        else:
            items.append({**call, "type": "function_call", "arguments": json.dumps(step["input"])})
    whole = {
        "id": f"resp_{n}",
        "object": "response",
        "created_at": int(time.time()),
        "model": model,
        "status": "completed",
        "output": items,
        "usage": {
            "input_tokens": INPUT_TOKENS + CACHED_TOKENS,
            "input_tokens_details": {"cached_tokens": CACHED_TOKENS},
            "output_tokens": OUTPUT_TOKENS,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": INPUT_TOKENS + CACHED_TOKENS + OUTPUT_TOKENS,
        },
    }
    if reason := _stop_reason(step, truncate="max_output_tokens", refuse="content_filter"):
        whole.update(status="incomplete", incomplete_details={"reason": reason})
    elif "error" in step:
        whole.update(status="failed", error=step["error"])
    events = [{"type": "response.created", "response": {**whole, "status": "in_progress", "output": [], "usage": None}}]
    for index, item in enumerate(items):
        is_text = item["type"] == "message"
        events.append(
            {
                "type": "response.output_item.added",
                "output_index": index,
                "item": {**item, "content": []} if is_text else item,
            }
        )
        if is_text:
            where = {"item_id": item["id"], "output_index": index, "content_index": 0}
            events += [
                {"type": "response.content_part.added", **where, "part": {**item["content"][0], "text": ""}},
                {"type": "response.output_text.delta", **where, "delta": step["text"]},
            ]
        events.append({"type": "response.output_item.done", "output_index": index, "item": item})
    events.append({"type": f"response.{whole['status']}", "response": whole})
    return whole, [{**event, "sequence_number": i} for i, event in enumerate(events)]


def chat(step, model, n):
    """Return (whole response, SSE events) in Chat Completions form."""
    message = {"role": "assistant", "content": step.get("text")}
    if "tool" in step:
        function = {"name": step["tool"], "arguments": json.dumps(step["input"])}
        message["tool_calls"] = [{"index": 0, "id": f"call_{n}", "type": "function", "function": function}]
    finish = _stop_reason(step, truncate="length", refuse="content_filter", tool="tool_calls") or "stop"
    usage = {
        "prompt_tokens": INPUT_TOKENS + CACHED_TOKENS,
        "prompt_tokens_details": {"cached_tokens": CACHED_TOKENS},
        "completion_tokens": OUTPUT_TOKENS,
        "total_tokens": INPUT_TOKENS + CACHED_TOKENS + OUTPUT_TOKENS,
    }
    base = {"id": f"chatcmpl_{n}", "created": int(time.time()), "model": model}
    whole = {
        **base,
        "object": "chat.completion",
        "usage": usage,
        "choices": [{"index": 0, "message": message, "finish_reason": finish}],
    }
    chunk = {**base, "object": "chat.completion.chunk"}
    opening = {**chunk, "choices": [{"index": 0, "delta": message, "finish_reason": None}]}
    if "error" in step:
        return whole, [opening, {"error": step["error"]}]
    return whole, [
        opening,
        {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": finish}]},
        {**chunk, "choices": [], "usage": usage},
        "[DONE]",
    ]


DIALECTS = {"/messages": messages, "/responses": responses, "/chat/completions": chat}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *args):
        pass

    def serve(self):
        arrived = time.time()
        raw = self.rfile.read(int(self.headers.get("content-length", 0)))
        path = self.path.split("?")[0]
        try:
            body = json.loads(raw)
        except ValueError:
            body = None
        dialect = next((d for end, d in DIALECTS.items() if body and path.endswith(end)), None)
        request = {
            "time": arrived,
            "method": self.command,
            "path": self.path,
            "bytes": len(raw),
            "headers": {k.lower(): v for k, v in self.headers.items()},
            "body": body,
        }
        step, n = self.server.record(request, is_model_call=dialect is not None)
        if path.endswith("/count_tokens"):
            return self.send_json(200, {"input_tokens": INPUT_TOKENS})
        if path.endswith("/models") and self.server.models:
            return self.send_json(200, {"data": [{"id": name} for name in self.server.models]})
        time.sleep(step.get("delay", 0))
        if "body" in step:
            return self.send_json(step.get("status", 200), step["body"], step.get("headers"))
        if "status" in step:
            kind = step.get("error_type") or ERROR_TYPES.get(step["status"], "api_error")
            error = {"type": kind, "message": step.get("message", f"scripted {step['status']}")}
            return self.send_json(step["status"], {"type": "error", "error": error}, step.get("headers"))
        whole, events = dialect(step, body.get("model", "mock"), n)
        if body.get("stream"):
            self.send_stream(events, step.get("cut", False))
        elif step.get("cut"):
            self.close_connection = True
        else:
            self.send_json(200, whole)
        return None

    do_CONNECT = do_GET = do_HEAD = do_POST = serve

    def send_json(self, status, payload, headers=None):
        data = json.dumps(payload).encode()
        self.send_response(status)
        for name, value in {"content-type": "application/json", "content-length": len(data), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    def send_stream(self, events, cut):
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.send_header("transfer-encoding", "chunked")
        self.end_headers()
        for event in events:
            name = f"event: {event['type']}\n" if isinstance(event, dict) and "type" in event else ""
            data = f"{name}data: {event if isinstance(event, str) else json.dumps(event)}\n\n".encode()
            self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
            if cut and ("delta" in event or "choices" in event):
                break  # the first piece of content is the last thing sent
        if cut:
            time.sleep(0.1)
            self.close_connection = True
        else:
            self.wfile.write(b"0\r\n\r\n")


class MockModel(ThreadingHTTPServer):
    """`script` is a list of steps, or a function from a request body to a step.

    `requests` holds the model calls received, `other_requests` everything else. `models` are listed at /models.
    """

    request_queue_size = 128

    def __init__(self, script):
        super().__init__(("127.0.0.1", 0), Handler)
        self.script = script
        self.models = []
        self.requests, self.other_requests = [], []
        self.url = f"http://127.0.0.1:{self.server_port}"
        self._lock = threading.Lock()

    def record(self, request, is_model_call):
        with self._lock:
            if not is_model_call:
                self.other_requests.append(request)
                return {"status": 404}, 0
            self.requests.append(request)
            n = len(self.requests)
            if callable(self.script):
                return self.script(request["body"]), n
            return self.script[min(n, len(self.script)) - 1], n

    def handle_error(self, request, client_address):
        if not isinstance(sys.exc_info()[1], ConnectionError):  # clients hang up freely
            super().handle_error(request, client_address)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *exc):
        self.shutdown()
        self.server_close()
