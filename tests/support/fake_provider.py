"""An outside provider, written from the protocol alone, that does what its script says.

The script is a JSON file of lists under `plan`, `implement`, and `grade` or a narrower `grade:ROLE`,
`grade:LAYER`, `grade:LAYER:ROLE` or `implement:LAYER`.
Each call takes the next step of its list, and the last repeats. A step may hold:

    sh          a shell command to run first, in the working directory
    write       {path: text, or null to delete}
    say         the reply
    denied      what the agent was not allowed to do
    score       one score for every criterion; `scores` gives some by name; `findings` is their text
    fail_on     score 2 if the diff holds this text
    result      the whole of evaluate/result, in place of the above; null sends none
    challenges  as on the wire
    error       a JSON-RPC error to answer with
    delay       seconds to wait; `junk`, `die` and `hang` are what they say

At the top, `capabilities` adds to them, `cost` is each grade's price, and `linger` ignores shutdown.
"""

import fcntl
import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

SCRIPT = Path(sys.argv[1])
script = json.loads(SCRIPT.read_text())
sessions = {}


def send(**fields):
    print(json.dumps({"jsonrpc": "2.0", **fields}), flush=True)


def next_step(keys, params):
    key = next((key for key in keys if key in script), keys[-1])
    with SCRIPT.with_suffix(".calls").open("a+") as calls:
        fcntl.flock(calls, fcntl.LOCK_EX)
        calls.seek(0)
        earlier = sum(json.loads(line)["key"] == key for line in calls)
        calls.write(json.dumps({"key": key, "time": time.time(), "pid": os.getpid(), **params}) + "\n")
    steps = script.get(key, [{}])
    return steps[min(earlier, len(steps) - 1)]


def act(step, folder):
    if "junk" in step:
        print(step["junk"], flush=True)
    if "sh" in step:
        subprocess.run(step["sh"], shell=True, cwd=folder, stdin=subprocess.DEVNULL, stdout=sys.stderr)
    for name, text in step.get("write", {}).items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink() if text is None else path.write_text(text)
    time.sleep(3600 if step.get("hang") else step.get("delay", 0))
    if step.get("die"):
        sys.exit("the provider fell over")


def work(params):
    session = sessions[params["sessionId"]]
    shares = [f"implement:{layer}" for layer in re.findall(r"^# Your share: (.*)", params["message"], re.M)]
    step = next_step(["plan"] if session.get("readOnly") else [*shares, "implement"], session | params)
    act(step, session["workingDirectory"])
    if "error" not in step:
        send(method="response/chunk", params={"sessionId": params["sessionId"], "text": step.get("say", "Done.")})
        result = {"denied": step.get("denied", [])}
        send(method="response/complete", params={"sessionId": params["sessionId"], "result": result})
    return step


def grade(params):
    request = sessions[params["sessionId"]]
    role, layer = request.get("role"), request["contract"].get("layer", "contract")
    step = next_step([f"grade:{layer}:{role}", f"grade:{layer}", f"grade:{role}", "grade"], request)
    act(step, ".")
    score = 2 if step.get("fail_on", "\0") in request["diff"] else step.get("score", 9)
    scores = [
        {"name": c["name"], "score": step.get("scores", {}).get(c["name"], score), "findings": step.get("findings", "")}
        for c in request["contract"]["criteria"]
    ]
    result = {"scores": scores, "challenges": step.get("challenges", []), "summary": step.get("say", "")}
    if (result := step.get("result", result)) is not None and "error" not in step:
        send(method="evaluate/result", params={"sessionId": params["sessionId"], **result})
    return step


for line in sys.stdin:
    request = json.loads(line)
    method, params, answer = request["method"], request.get("params"), {"result": None}
    if method == "initialize":
        capabilities = {"workflow": True, "evaluation": True, "costTelemetry": "cost" in script}
        answer = {"result": {"capabilities": capabilities | script.get("capabilities", {}), "version": "0.1"}}
    elif method.endswith("/create"):
        sessions[session_id := f"s{len(sessions)}"] = params
        answer = {"result": {"sessionId": session_id} | ({"costUsd": script["cost"]} if "cost" in script else {})}
    elif method in ("session/send", "evaluate/score"):
        step = work(params) if method == "session/send" else grade(params)
        answer = {"error": step["error"]} if "error" in step else {"result": {"ok": True}}
    send(id=request["id"], **answer)
    if method == "shutdown":
        break
if script.get("linger"):
    time.sleep(3600)
