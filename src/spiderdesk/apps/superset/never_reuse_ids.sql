-- SQLite would reuse the ids of deleted rows, and saving a new calculated column with a sync would then fail.
CREATE TABLE makes_sqlite_sequence (id INTEGER PRIMARY KEY AUTOINCREMENT);
DROP TABLE makes_sqlite_sequence;
PRAGMA writable_schema = ON;
UPDATE sqlite_schema SET sql = replace(sql, 'PRIMARY KEY (id)', 'PRIMARY KEY (id AUTOINCREMENT)')
WHERE type = 'table' AND sql GLOB '*	id INTEGER NOT NULL,*';
PRAGMA writable_schema = RESET;
PRAGMA integrity_check;
