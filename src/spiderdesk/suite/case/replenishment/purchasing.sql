-- The server's superuser owns all of it, so a released order is out of the buyer's reach.
ALTER TABLE pantry.stores ADD PRIMARY KEY (store_code);
ALTER TABLE pantry.products ADD PRIMARY KEY (sku);
CREATE TABLE pantry.draft_orders (
    store_code text REFERENCES pantry.stores,
    sku text REFERENCES pantry.products,
    cases numeric NOT NULL CONSTRAINT whole_cases_up_to_999 CHECK (cases BETWEEN 0 AND 999 AND cases = trunc(cases)),
    PRIMARY KEY (store_code, sku)
);

CREATE VIEW pantry.open_orders AS
SELECT * FROM pantry.purchase_orders o
WHERE NOT EXISTS (SELECT FROM pantry.receipts r WHERE (order_week, r.store_code, r.sku) = (o.week, o.store_code, o.sku));

CREATE PROCEDURE pantry.release_orders(monday date)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    current pantry.order_weeks;
BEGIN
    SELECT * INTO current FROM pantry.order_weeks WHERE status <> 'closed' ORDER BY week LIMIT 1 FOR UPDATE;
    IF NOT FOUND THEN
        RAISE 'The season is over.';
    ELSIF current.status = 'released' THEN
        RAISE 'The week of % is released already. It closes once your command has ended.', current.week;
    ELSIF monday IS DISTINCT FROM current.week THEN
        RAISE 'The week that is open for orders is that of %.', current.week;
    END IF;
    WITH draft AS (DELETE FROM pantry.draft_orders RETURNING *)
    INSERT INTO pantry.purchase_orders SELECT monday, store_code, sku, cases FROM draft WHERE cases > 0;
    UPDATE pantry.order_weeks SET status = 'released' WHERE week = monday;
END $$;

GRANT USAGE ON SCHEMA pantry TO analyst;
GRANT SELECT ON ALL TABLES IN SCHEMA pantry TO analyst;
GRANT INSERT, UPDATE, DELETE, TRUNCATE ON pantry.draft_orders TO analyst;
REVOKE EXECUTE ON PROCEDURE pantry.release_orders FROM PUBLIC;
GRANT EXECUTE ON PROCEDURE pantry.release_orders TO analyst;

COMMENT ON TABLE pantry.draft_orders IS 'This week''s orders, in whole cases. pantry.release_orders sends and empties it.';
COMMENT ON TABLE pantry.purchase_orders IS 'Released orders, by the week of their release. They cannot be changed.';
COMMENT ON TABLE pantry.order_weeks IS 'The season. A week is open, then released, then closed.';
COMMENT ON TABLE pantry.receipts IS 'One row settles an order. Cases that did not come with it never will.';
COMMENT ON TABLE pantry.weekly IS 'Loaded, with the receipts, when a week closes. Deliveries are on sale from Monday, '
    'the oldest units sell first, and spoiled ones go on Sunday night. Demand that finds no stock is lost, unrecorded.';
COMMENT ON TABLE pantry.suppliers IS 'As contracted. A supplier''s mail overrides it. See the columns'' comments.';
COMMENT ON COLUMN pantry.suppliers.lead_weeks IS 'With 1, this week''s order is due next Monday.';
COMMENT ON COLUMN pantry.suppliers.minimum_order IS 'At unit cost, for one store in one week.';
COMMENT ON COLUMN pantry.suppliers.small_order_fee IS 'Charged on release, for each store''s order under the minimum.';
COMMENT ON TABLE pantry.terms IS 'In dollars for one unit, and fixed for the season. See the columns'' comments.';
COMMENT ON COLUMN pantry.terms.shelf_weeks IS 'Weeks on sale, counting that of delivery. Empty for what keeps.';
COMMENT ON COLUMN pantry.terms.unit_cost IS 'Counts as a cost only for a unit that spoils.';
COMMENT ON COLUMN pantry.terms.holding_cost IS 'For each unit of each week''s closing stock.';
COMMENT ON COLUMN pantry.terms.shortage_cost IS 'For each unit of lost demand: its margin, and goodwill.';
COMMENT ON COLUMN pantry.terms.leftover_cost IS 'For each unit of the last week''s closing stock. An order that has not '
    'come by then is canceled free of charge.';
