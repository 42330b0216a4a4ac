-- +goose Up
CREATE TABLE locks (name TEXT PRIMARY KEY);

CREATE TABLE contents (
    hash TEXT PRIMARY KEY,
    size BIGINT NOT NULL
);

CREATE TABLE content_chunks (
    hash     TEXT NOT NULL REFERENCES contents ON DELETE CASCADE,
    position BIGINT NOT NULL,
    data     BYTEA NOT NULL,
    PRIMARY KEY (hash, position)
);

-- A file is deleted with its last holder.
CREATE TABLE content_holders (
    holder TEXT NOT NULL,
    hash   TEXT NOT NULL REFERENCES contents ON DELETE CASCADE,
    PRIMARY KEY (holder, hash)
);
CREATE INDEX content_holders_by_hash ON content_holders (hash);

CREATE TABLE models (
    name     TEXT PRIMARY KEY,
    hash     TEXT NOT NULL,
    summary  BYTEA,
    uploaded BIGINT NOT NULL
);

CREATE TABLE instances (
    server     TEXT NOT NULL,
    id         TEXT NOT NULL,
    state      BYTEA NOT NULL,
    model_hash TEXT NOT NULL, -- empty for a built-in
    PRIMARY KEY (server, id)
);

-- The servers that were given no name, and go by their address.
CREATE TABLE unnamed_servers (
    name TEXT PRIMARY KEY,
    host TEXT NOT NULL
);
