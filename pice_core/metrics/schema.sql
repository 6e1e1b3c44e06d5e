-- Version 6 of PICE 0.9's metrics.db, and two tables of our own, which it ignores.
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS schema_version (version INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS evaluations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    plan_path TEXT NOT NULL, feature_name TEXT NOT NULL, tier INTEGER NOT NULL, passed INTEGER NOT NULL,
    primary_provider TEXT NOT NULL, primary_model TEXT NOT NULL, adversarial_provider TEXT, adversarial_model TEXT,
    summary TEXT, timestamp TEXT NOT NULL,
    passes_used INTEGER, halted_by TEXT, adaptive_algorithm TEXT, final_confidence REAL, final_total_cost_usd REAL
);
CREATE TABLE IF NOT EXISTS criteria_scores (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    evaluation_id INTEGER NOT NULL REFERENCES evaluations (id),
    name TEXT NOT NULL, score INTEGER NOT NULL, threshold INTEGER NOT NULL, passed INTEGER NOT NULL, findings TEXT
);
CREATE TABLE IF NOT EXISTS loop_events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    event_type TEXT NOT NULL, plan_path TEXT, timestamp TEXT NOT NULL, data_json TEXT
);
CREATE TABLE IF NOT EXISTS telemetry_queue (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    payload_json TEXT NOT NULL, created_at TEXT NOT NULL, sent INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE IF NOT EXISTS seam_findings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    evaluation_id INTEGER NOT NULL REFERENCES evaluations (id) ON DELETE CASCADE,
    layer TEXT NOT NULL, boundary TEXT NOT NULL, check_id TEXT NOT NULL,
    category INTEGER NOT NULL CHECK (category BETWEEN 1 AND 12),
    status TEXT NOT NULL CHECK (status IN ('passed', 'warning', 'failed')),
    details TEXT, created_at TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS pass_events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    evaluation_id INTEGER NOT NULL REFERENCES evaluations (id) ON DELETE CASCADE,
    pass_index INTEGER NOT NULL, model TEXT NOT NULL, score REAL, cost_usd REAL, timestamp TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS gate_decisions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    gate_id TEXT NOT NULL UNIQUE, feature_id TEXT NOT NULL, layer TEXT NOT NULL, trigger_expression TEXT NOT NULL,
    decision TEXT NOT NULL
        CHECK (decision IN ('approve', 'reject', 'skip', 'timeout_approve', 'timeout_reject', 'timeout_skip')),
    reviewer TEXT, reason TEXT, requested_at TEXT NOT NULL, decided_at TEXT NOT NULL,
    elapsed_seconds INTEGER NOT NULL CHECK (elapsed_seconds >= 0)
);
CREATE TABLE IF NOT EXISTS layer_runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    evaluation_id INTEGER REFERENCES evaluations (id) ON DELETE SET NULL,
    feature_id TEXT NOT NULL, layer TEXT NOT NULL,
    status TEXT NOT NULL CHECK (status IN ('pending', 'in-progress', 'passed', 'failed', 'skipped', 'pending-review')),
    contract_tier INTEGER NOT NULL, passes INTEGER NOT NULL, final_confidence REAL, total_cost_usd REAL,
    halted_by TEXT, started_at TEXT NOT NULL, completed_at TEXT
);
CREATE TABLE IF NOT EXISTS memory_events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    created_at TEXT NOT NULL,
    event_type TEXT NOT NULL CHECK (
        event_type IN ('memory_read', 'memory_write', 'memory_write_rejected', 'memory_prune', 'memory_delete')
    ),
    record_id TEXT, project_hash TEXT NOT NULL, plan_path TEXT, feature_id TEXT, run_id TEXT, command TEXT,
    consumer TEXT CHECK (consumer IN ('prime', 'plan', 'execute')),
    writer TEXT CHECK (writer IN ('execute_summary', 'handoff_summary', 'operator_note')),
    estimated_tokens INTEGER,
    result TEXT NOT NULL CHECK (result IN ('ok', 'rejected', 'warning', 'error')),
    details_json TEXT
);
INSERT INTO schema_version SELECT column1 FROM (VALUES (1), (2), (3), (4), (5), (6))
    WHERE NOT EXISTS (SELECT 1 FROM schema_version);

-- How far each journal has been read.
CREATE TABLE IF NOT EXISTS pice_cursors (journal TEXT PRIMARY KEY, position INTEGER NOT NULL);
-- What identifies an evaluation in its journal, and how often its graders were of one mind.
CREATE TABLE IF NOT EXISTS pice_evaluations (
    evaluation_id INTEGER PRIMARY KEY REFERENCES evaluations (id) ON DELETE CASCADE,
    feature_id TEXT NOT NULL, started_at TEXT NOT NULL, contracts_graded INTEGER NOT NULL, unanimous INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS pice_evaluations_by_feature ON pice_evaluations (feature_id, started_at);
CREATE INDEX IF NOT EXISTS pice_scores_by_evaluation ON criteria_scores (evaluation_id);
COMMIT;
