-- +goose Up
-- Names as people look for them: without regard to case, 9 before 10, and Chinese by pinyin after Latin.
-- No index uses this collation, so an upgrade of ICU cannot spoil one.
-- +goose StatementBegin
DO $$ BEGIN
    CREATE COLLATION reading (provider = icu, locale = 'zh-u-kn-true-kr-latn-hani');
EXCEPTION WHEN feature_not_supported THEN
    CREATE COLLATION reading FROM "C";
END $$;
-- +goose StatementEnd

CREATE TABLE sent_forms (
    user_id bigint NOT NULL REFERENCES users ON DELETE CASCADE,
    hash    bytea NOT NULL,
    sent_at timestamptz NOT NULL,
    PRIMARY KEY (user_id, hash)
);

CREATE INDEX notifications_unread ON notifications (user_id, id) WHERE read_at IS NULL;
