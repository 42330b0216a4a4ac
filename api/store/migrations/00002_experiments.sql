-- +goose Up
CREATE TABLE experiments (
    id            TEXT PRIMARY KEY,
    name          TEXT NOT NULL,
    request_hash  TEXT NOT NULL,
    created       BIGINT NOT NULL,
    status        TEXT NOT NULL,
    finished      BIGINT NOT NULL DEFAULT 0, -- 0 while it is queued or running
    error_code    TEXT NOT NULL DEFAULT '',
    error_message TEXT NOT NULL DEFAULT '',
    cases         BIGINT NOT NULL,
    cases_solved  BIGINT NOT NULL DEFAULT 0,
    cases_done    BIGINT NOT NULL DEFAULT 0,
    episodes      BIGINT NOT NULL,
    episodes_done BIGINT NOT NULL DEFAULT 0,
    ranges_queued BIGINT NOT NULL DEFAULT 0,
    ranges_done   BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX experiments_by_created ON experiments (created);
CREATE INDEX experiments_by_finished ON experiments (finished);

-- What each uploaded name stood for when the experiment was submitted.
CREATE TABLE experiment_models (
    experiment TEXT NOT NULL REFERENCES experiments ON DELETE CASCADE,
    name       TEXT NOT NULL,
    hash       TEXT NOT NULL,
    PRIMARY KEY (experiment, name)
);

CREATE TABLE experiment_cases (
    experiment      TEXT NOT NULL REFERENCES experiments ON DELETE CASCADE,
    position        BIGINT NOT NULL,
    prepared_hash   TEXT NOT NULL DEFAULT '',
    episodes        BIGINT NOT NULL DEFAULT 0,
    episodes_queued BIGINT NOT NULL DEFAULT 0,
    episodes_done   BIGINT NOT NULL DEFAULT 0,
    episode_seconds DOUBLE PRECISION NOT NULL DEFAULT 0,
    spec            BYTEA, -- until it is solved
    tally           BYTEA, -- until it is summarised
    result          BYTEA,
    PRIMARY KEY (experiment, position)
);
CREATE INDEX experiment_cases_to_queue ON experiment_cases (experiment, position) WHERE episodes_queued < episodes;

-- The ranges of episodes that are queued and not yet counted.
CREATE TABLE experiment_ranges (
    experiment    TEXT NOT NULL REFERENCES experiments ON DELETE CASCADE,
    position      BIGINT NOT NULL,
    first_episode BIGINT NOT NULL,
    PRIMARY KEY (experiment, position, first_episode)
);
