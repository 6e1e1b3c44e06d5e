// A whole provider in Node, from docs/provider-protocol.md. It has no model: it faults a diff that adds a TODO.
import { createInterface } from "node:readline";

const sessions = new Map();
let opened = 0;

const send = (frame) => console.log(JSON.stringify({ jsonrpc: "2.0", ...frame }));

function open(params) {
  sessions.set(`s${++opened}`, params);
  return { sessionId: `s${opened}` };
}

function find(sessionId) {
  if (!sessions.has(sessionId)) throw { code: -32001, message: `unknown session ${sessionId}` };
  return sessions.get(sessionId);
}

const methods = {
  initialize: () => ({
    version: "1.0",
    billing: "nobody",
    capabilities: { workflow: true, evaluation: true, costTelemetry: true, concurrentSessions: true, models: ["grep"] },
  }),
  "session/create": open,
  "session/send": ({ sessionId, message }) => {
    find(sessionId);
    send({ method: "response/chunk", params: { sessionId, text: `I read ${message.length} characters.\n` } });
    return { ok: true };
  },
  "session/destroy": ({ sessionId }) => void sessions.delete(sessionId),
  "evaluate/create": (params) => ({ ...open(params), costUsd: 0 }),
  "evaluate/score": ({ sessionId }) => {
    const { contract, diff } = find(sessionId);
    const todo = diff.match(/^\+.*TODO.*/m);
    const scores = contract.criteria.map(({ name }) => ({ name, score: todo ? 2 : 9, findings: todo?.[0] }));
    send({ method: "evaluate/result", params: { sessionId, scores } });
    return { ok: true };
  },
  shutdown: () => null,
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  try {
    if (!methods[method]) throw { code: -32601, message: `unknown method ${method}` };
    send({ id, result: methods[method](params) ?? null });
  } catch ({ code = -32603, message }) {
    send({ id, error: { code, message } });
  }
}
