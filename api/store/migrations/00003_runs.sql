-- +goose Up
CREATE TABLE runs (
    id      TEXT PRIMARY KEY, -- tells a run from a deleted one of the same name
    name    TEXT NOT NULL UNIQUE,
    account BYTEA NOT NULL,
    created BIGINT NOT NULL,
    updated BIGINT NOT NULL
);

CREATE TABLE run_blocks (
    run    TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    series TEXT NOT NULL,
    start  BIGINT NOT NULL,
    stop   BIGINT NOT NULL,
    data   BYTEA NOT NULL,
    PRIMARY KEY (run, series, stop)
);
