-- The server's superuser owns all of it, so what has been sent is out of the desk's reach.
CREATE TABLE oncall.runs (job text, at time, outcome text, output text);
CREATE TABLE oncall.arrivals (at time, file text, sha1 text);
CREATE TABLE oncall.pages (page bigint GENERATED ALWAYS AS IDENTITY, at time, source text, message text);
ALTER TABLE oncall.jobs ADD PRIMARY KEY (job), ALTER held SET NOT NULL;

CREATE VIEW oncall.board AS
SELECT job, due, coalesce(outcome, CASE WHEN held THEN 'held' ELSE 'waiting' END) AS status, at AS ran_at, what
FROM oncall.jobs LEFT JOIN oncall.runs USING (job) ORDER BY due, step, job;

CREATE PROCEDURE oncall.end_hour(began time)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    state oncall.shift;
BEGIN
    SELECT * INTO state FROM oncall.shift FOR UPDATE;
    IF state.status = 'over' THEN
        RAISE 'The shift is over.';
    ELSIF state.status = 'ending' THEN
        RAISE 'This hour is ending already. Its jobs run once your command has ended.';
    ELSIF began IS DISTINCT FROM state.hour THEN
        RAISE 'This is the hour that began at %.', to_char(state.hour, 'HH24:MI');
    END IF;
    UPDATE oncall.shift SET status = 'ending';
END $$;

GRANT USAGE ON SCHEMA oncall TO analyst;
GRANT SELECT ON ALL TABLES IN SCHEMA oncall TO analyst;
GRANT UPDATE (held) ON oncall.jobs TO analyst;
REVOKE EXECUTE ON PROCEDURE oncall.end_hour FROM PUBLIC;
GRANT EXECUTE ON PROCEDURE oncall.end_hour TO analyst;

COMMENT ON SCHEMA oncall IS 'The standby scheduler. See the handbook''s page On call.';
COMMENT ON TABLE oncall.shift IS 'The present hour. The status is open, ending or over.';
COMMENT ON TABLE oncall.jobs IS 'All of the shift''s jobs. Only the column held can be changed.';
COMMENT ON TABLE oncall.runs IS 'What each job printed, or what it sent.';
COMMENT ON TABLE oncall.arrivals IS 'The files that have landed during the shift.';
