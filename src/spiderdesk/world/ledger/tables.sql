-- Makes the ledger's records, in DuckDB, of the constants and the drawn_* columns. Times are in UTC.
CREATE MACRO dollars(cents) AS (cents::BIGINT * 0.01)::DECIMAL(12, 2);
CREATE MACRO nth_day(n) AS getvariable('first_day') + n::INTEGER;
CREATE MACRO moment(seconds) AS make_timestamp(seconds::BIGINT * 1000000);
CREATE MACRO one_of(list, n) AS getvariable(list)[1 + n % len(getvariable(list))];
CREATE MACRO share(cents, parts, whole) AS (cents * parts + whole // 2) // whole;
CREATE MACRO login(first, last) AS one_of('first_logins', first) || '.' || one_of('last_logins', last);
SET VARIABLE closing = (SELECT max(midnight + seconds) FROM drawn_days);

CREATE TABLE days AS SELECT nth_day(n) AS day, moment(midnight) AS starts_at, n, midnight FROM drawn_days;

CREATE TABLE staff AS
WITH named AS (
    -- A store has four managers, one after another, and five associates.
    SELECT d.*, store_code, d.n % 9 AS place, d.n * 5 + d.n // 9 * 2 AS first, d.n // 36 + d.n * 7 AS last
    FROM drawn_staff d JOIN stores s ON s.n = d.n // 9
), hired AS (
    SELECT *, nth_day(CASE place WHEN 0 THEN -900 + timing % 700 WHEN 1 THEN 120 + timing % 200
        WHEN 2 THEN 400 + timing % 200 WHEN 3 THEN 690 + timing % 36 ELSE timing % 1200 - 600 END) AS hired_on
    FROM named
)
SELECT 1001 + n AS staff_id, name, email, title, department, NULL AS store_code,
    nth_day(n * 131 % 2000 - 2100) AS hired_on, NULL::DATE AS left_on FROM office
UNION ALL
SELECT 1101 + n, one_of('first_names', first) || ' ' || one_of('last_names', last),
    login(first, last) || '.' || lower(store_code) || '@' || getvariable('domain'),
    if(place < 4, 'Store Manager', 'Sales Associate'), 'Stores', store_code, hired_on,
    if(place < 3, lead(hired_on) OVER (ORDER BY n), NULL)
FROM hired;

-- In every period of validity, the first day is included and the last is not.
CREATE TABLE store_managers AS
SELECT row_number() OVER (ORDER BY hired_on, store_code) AS assignment_id, store_code, staff_id, name AS manager,
    hired_on AS valid_from, left_on AS valid_to
FROM staff WHERE title = 'Store Manager';

CREATE TABLE products AS
SELECT p.n, upper(left(category, 3)) || '-' || (1001 + p.n) AS sku,
    one_of('product_lines', p.n // 30 + g.n) || ' ' || good AS name, category,
    (SELECT list(supplier_code ORDER BY s.n)[1 + g.n % count(*)] FROM suppliers s WHERE s.category = g.category)
        AS supplier_code,
    printf('0%05d%03d%03d', 41200 + g.n // 5, p.n, barcode % 1000) AS barcode,
    [4, 6, 12, 24][1 + packing % 2 + 2 * (usual_dollars < 60)::INTEGER] AS case_size,
    usual_grams * (8000 + weight * 4 // 10) // 100000 * 10 AS weight_g,
    usual_dollars * (7500 + price // 2) // 10000 AS first_dollars, 44 + margin % 18 AS cost_percent
FROM drawn_products p JOIN goods g ON g.n = p.n % 30;

CREATE TABLE prices AS
WITH changes AS (
    SELECT p.n AS product, sku, cost_percent, cost, d.n % 5 AS step,
        nth_day(CASE step WHEN 0 THEN -400 WHEN 4 THEN 690 + timing % 44 ELSE step * 210 - 190 + timing % 200 END)
            AS valid_from,
        first_dollars + first_dollars * (step * 3 + change % 5) // 100 AS whole_dollars
    FROM drawn_prices d JOIN products p ON p.n = d.n // 5
    WHERE step = 0 OR change < if(step = 4, 4000, 7000)
)
SELECT product, sku, valid_from, lead(valid_from) OVER (PARTITION BY sku ORDER BY valid_from) AS valid_to,
    whole_dollars * 100 - 5 AS price_cents, whole_dollars * cost_percent + cost % 100 AS cost_cents,
    dollars(price_cents) AS list_price, dollars(cost_cents) AS unit_cost
FROM changes;

CREATE TABLE promotions AS
SELECT upper(strftime(day, '%b')) || strftime(day, '%y') || '-' || [10, 15, 20][1 + n % 3] AS promo_code,
    [10, 15, 20][1 + n % 3] AS percent, day AS starts_on, day + 12 AS ends_on
FROM days WHERE day(day) = if(month(day) = 11, 20, 6);

CREATE TABLE customers AS
SELECT n, 500001 + n AS customer_id, n % 397 = 11 AS is_test,
    if(is_test, 'Checkout Test ' || n // 397, one_of('first_names', first_name) || ' ' || one_of('last_names', last_name))
        AS name,
    if(is_test, 'qa' || n // 397 || '@' || getvariable('domain'),
        login(first_name, last_name) || n % 997 || '@' || one_of('mail_domains', domain)) AS email,
    one_of('regions', region) AS region, printf('%d%04d', [8, 9, 8, 5, 0, 3][1 + region], postcode) AS postcode,
    nth_day(signed_up) + to_seconds(50400 + second * 3) AS signed_up_at, consent < 6200 AS may_email
FROM drawn_customers;

CREATE TEMP TABLE placed AS
SELECT o.* EXCLUDE (day, channel), days.day, one_of('channels', o.channel) AS channel_name,
    channel_name = 'store' AS in_store, if(in_store, NULL, midnight + o.second) AS placed,
    if(in_store, s.store_code, NULL) AS code, if(in_store, NULL, customer_id) AS buyer,
    if(in_store, s.region, c.region) AS region_name, NOT in_store AND is_test AS testing,
    -- What would happen after the ledger's last midnight has not happened.
    if(fate < 380 AND placed + 1800 + delay * 17 < getvariable('closing'), placed + 1800 + delay * 17, NULL) AS cancelled,
    if(fate >= 9850 AND placed + 600 + delay * 40 < getvariable('closing'), placed + 600 + delay * 40, NULL) AS deleted,
    in_store AND fate < 250 AS voided,
    NOT (testing OR voided) AND cancelled IS NULL AND deleted IS NULL AS counts,
    if(promotion < 5500, promo_code, NULL) AS promo, if(promotion < 5500, coalesce(percent, 0), 0) AS percent_off,
    if(in_store, 200000 + row_number() OVER (PARTITION BY code ORDER BY o.n), NULL) AS receipt,
    if(in_store, NULL, 1000000 + row_number() OVER (PARTITION BY code ORDER BY o.n)) AS number,
    if(in_store, code || '-' || receipt, 'W-' || number) AS key
FROM drawn_orders o JOIN days ON days.n = o.day JOIN stores s ON s.n = store JOIN customers c ON c.n = customer
LEFT JOIN (SELECT day, promo_code, percent FROM days JOIN promotions ON day BETWEEN starts_on AND ends_on) offers
    ON offers.day = days.day;

CREATE TABLE lines AS
SELECT 3000001 + l.n AS line_id, order_n, key AS order_key, number AS order_id, line_no, o.day, channel_name AS channel,
    code AS store_code, region_name AS region, promo AS promo_code, p.sku, category, supplier_code, quantity,
    if(NOT in_store AND line_no > 1 AND l.fate < 250 AND placed + 3600 + l.fate * 300 < getvariable('closing'),
        moment(placed + 3600 + l.fate * 300), NULL) AS deleted_at,
    o.counts AND deleted_at IS NULL AS counts,
    list_price AS unit_price, dollars(price_cents * quantity) AS gross,
    dollars(share(price_cents * quantity, percent_off, 100)) AS discount, (gross - discount)::DECIMAL(12, 2) AS net,
    dollars(share((net * 100)::BIGINT, tax_rate, 10000)) AS tax, dollars(cost_cents * quantity) AS cost,
    weight_g * quantity AS weight_g
FROM drawn_lines l JOIN placed o ON o.n = order_n JOIN products p ON p.n = l.product
JOIN regions ON regions.region = region_name
JOIN (SELECT prices.*, day FROM prices JOIN days ON day >= valid_from AND day < coalesce(valid_to, 'infinity')) price
    ON (price.product, price.day) = (l.product, o.day);

CREATE TEMP TABLE totals AS
SELECT order_n AS n, sum(quantity)::BIGINT AS units, sum(weight_g)::BIGINT AS grams, sum(gross) AS gross,
    sum(discount) AS discount, sum(net) AS net, sum(tax) AS tax
FROM lines WHERE deleted_at IS NULL GROUP BY ALL;

CREATE TABLE parcels AS
SELECT o.n, upper(left(c.carrier, 2)) || (7100000000 + number * 37) AS tracking_no, number AS order_id, c.carrier,
    region_name AS region, day + 1 AS shipped_on,
    shipped_on + (usual_days + (transit > 6000)::INTEGER + (transit > 8800)::INTEGER * 2)::INTEGER AS delivered_on,
    dollars((grams + 250) // 10) AS weight_kg, dollars(base_cents + share(grams + 250, cents_per_kg, 1000)) AS charge
FROM placed o JOIN totals USING (n) JOIN carriers c ON c.n = (o.carrier > 4800)::INTEGER + (o.carrier > 8500)::INTEGER
WHERE counts AND NOT in_store AND delivered_on <= getvariable('last_day');

CREATE TABLE orders AS
SELECT o.n, key AS order_key, number AS order_id, receipt AS receipt_no, day, channel_name AS channel,
    code AS store_code, buyer AS customer_id, region_name AS region, moment(placed) AS placed_at,
    if(in_store, day + to_seconds(second), NULL) AS till_time, promo AS promo_code,
    CASE WHEN voided THEN 'voided' WHEN in_store THEN 'sold' WHEN cancelled IS NOT NULL THEN 'cancelled'
        WHEN delivered_on IS NOT NULL THEN 'delivered' WHEN counts AND day < getvariable('last_day') THEN 'shipped'
        ELSE 'paid' END AS status,
    testing AS is_test, moment(deleted) AS deleted_at, counts,
    CASE WHEN tender < 1400 AND in_store THEN 'cash' WHEN tender < 7700 THEN 'card' ELSE 'wallet' END AS tender,
    units, gross, discount, net, tax, dollars(if(in_store OR net >= 99, 0, 795)) AS shipping,
    net + tax + shipping AS total,
    CASE status WHEN 'delivered' THEN delivered_on + to_seconds(61200 + delay * 2)
        WHEN 'shipped' THEN day + 1 + to_seconds(61200 + delay * 2)
        ELSE moment(coalesce(cancelled, deleted, placed)) END AS updated_at
FROM placed o JOIN totals USING (n) LEFT JOIN parcels USING (n);

CREATE TABLE payments AS
WITH online AS (
    SELECT n, order_id, orders.day, channel, region, orders.tender, orders.counts, updated_at, retry, placed,
        (total * 100)::BIGINT AS cents, if(gift < 1100 AND cents > 5000, [1000, 2500, 5000][1 + gift % 3], 0) AS gift_cents
    FROM orders JOIN placed USING (n) WHERE NOT in_store
), attempts AS (
    SELECT *, 0 AS place, tender AS method, cents - gift_cents AS paid FROM online WHERE retry < 450
    UNION ALL SELECT *, 1, 'gift_card', gift_cents FROM online WHERE gift_cents > 0
    UNION ALL SELECT *, 2, tender, cents - gift_cents FROM online
)
SELECT 8000000 + row_number() OVER (ORDER BY n, place) AS payment_id, order_id, day, channel, region, method,
    CASE WHEN place = 0 THEN 'failed' WHEN counts THEN 'captured' ELSE 'voided' END AS status,
    dollars(paid) AS amount,
    dollars(CASE WHEN place < 2 OR NOT counts THEN 0 ELSE 30 + share(paid, if(method = 'card', 29, 34), 1000) END) AS fee,
    moment(placed) AS paid_at, if(status = 'voided', updated_at, paid_at) AS updated_at
FROM attempts;

CREATE TABLE refunds AS
WITH asked AS (
    SELECT lines.*, refund, reason, refund_delay, lines.day + (6 + refund_delay % 30)::INTEGER AS refunded_on
    FROM lines JOIN drawn_lines l ON l.n = line_id - 3000001 WHERE counts AND order_id IS NOT NULL AND refund < 720
)
SELECT 40000 + row_number() OVER (ORDER BY refunded_on, refund_delay, line_id) AS refund_id, order_id, line_id,
    refunded_on AS day, asked.day AS ordered_on, channel, region, sku, category, quantity,
    one_of('refund_reasons', reason) AS reason, net AS amount, tax,
    moment(midnight + 30000 + refund_delay * 4) AS refunded_at,
    if(refund < 30, refunded_at + INTERVAL 2 HOUR, NULL) AS deleted_at, refund >= 30 AS counts
FROM asked JOIN days ON days.day = refunded_on;

-- The bank publishes no rate at a weekend, when Friday's holds.
CREATE TABLE rates AS
WITH steps AS (
    SELECT nth_day(d.n // 4 - 7) AS day, currency, usual_rate, isodow(day) < 6 AS published,
        if(published, step // 125 - 40, 0) AS change
    FROM drawn_rates d JOIN currencies c ON c.n = 1 + d.n % 4
)
SELECT day, currency, published,
    ((usual_rate * (10000 + sum(change) OVER (PARTITION BY currency ORDER BY day)) // 10000)::BIGINT * 0.000001)
        ::DECIMAL(12, 6) AS rate
FROM steps;

-- Each week a supplier sends whole cases, enough for the next three weeks' sales.
CREATE TABLE deliveries AS
WITH sold AS (SELECT sku, day, sum(quantity) AS units FROM lines WHERE counts GROUP BY ALL),
so_far AS (
    SELECT sku, case_size, supplier_code, day, days.n, sum(coalesce(units, 0)) OVER (PARTITION BY sku ORDER BY day) AS units
    FROM products CROSS JOIN days LEFT JOIN sold USING (sku, day)
), needed AS (
    SELECT sku, case_size, supplier_code, currency, day,
        -- The sales of the last three weeks stand for those beyond the ledger's end.
        coalesce(lead(units, 21) OVER w, 2 * units - lag(units, 21) OVER w) AS wanted,
        isodow(day) - 1 = weekday OR so_far.n = 0 AS comes
    FROM so_far JOIN suppliers USING (supplier_code) WINDOW w AS (PARTITION BY sku ORDER BY day)
), rising AS (
    SELECT *, max(wanted // case_size + 1) OVER (PARTITION BY sku ORDER BY day) AS in_all FROM needed WHERE comes
), sent AS (SELECT *, in_all - lag(in_all, 1, 0) OVER (PARTITION BY sku ORDER BY day) AS cases FROM rising)
SELECT upper(left(supplier_code, 3)) || '-' || (5200 + dense_rank() OVER (PARTITION BY supplier_code ORDER BY day))
        AS delivery_no,
    supplier_code, day, sku, category, cases::BIGINT AS cases, (cases * sent.case_size)::BIGINT AS units, currency,
    dollars(if(currency = 'JPY', cost_cents * 10000 // usual_rate * 100, cost_cents * 1000000 // usual_rate))
        AS unit_price,
    (units * unit_price)::DECIMAL(14, 2) AS amount, round(amount * coalesce(rate, 1), 2)::DECIMAL(14, 2) AS value_usd
FROM sent JOIN (SELECT sku, category FROM products) USING (sku) JOIN currencies USING (currency)
JOIN prices USING (sku) LEFT JOIN rates USING (day, currency)
WHERE cases > 0 AND day >= valid_from AND day < coalesce(valid_to, 'infinity');

CREATE TABLE ad_spend AS
SELECT nth_day(days.n) AS day, campaign, platform,
    daily_dollars * demand * (7000 + d.spend * 6 // 10) // (sum(demand) OVER () // count(*) OVER ()) // 100
        AS spend_cents,
    dollars(spend_cents) AS spend, (spend_cents // (55 + c.n * 9 + price % 30))::BIGINT AS clicks
FROM drawn_ads d JOIN campaigns c ON c.n = d.n % 8 JOIN drawn_days days ON days.n = d.n // 8;

-- The payment provider pays a day's takings out two days later. It does not handle gift cards.
CREATE TABLE payouts AS
SELECT 'po_' || strftime(day, '%y%m%d') AS payout_id, day, day + 2 AS paid_on, charges, fees,
    coalesce(refunded, 0) AS refunds, charges - fees - refunds AS amount
FROM (SELECT day, sum(amount) AS charges, sum(fee) AS fees FROM payments
    WHERE status = 'captured' AND method <> 'gift_card' GROUP BY day)
LEFT JOIN (SELECT day, sum(amount + tax) AS refunded FROM refunds WHERE counts GROUP BY day) USING (day)
WHERE paid_on <= getvariable('last_day');

CREATE TABLE budget AS
WITH actual AS (
    SELECT date_trunc('month', day)::DATE AS month, channel,
        sum(net)::BIGINT * max(day(last_day(day))) // count(DISTINCT day) AS whole_dollars,
        row_number() OVER (ORDER BY month, channel) - 1 AS n
    FROM orders WHERE counts GROUP BY month, channel
)
SELECT month, channel, dollars(whole_dollars * (9300 + hope // 7) // 5000000 * 50000) AS amount
FROM actual JOIN drawn_budget USING (n);
