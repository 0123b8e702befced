CREATE VIEW region_revenue AS
SELECT region, sum(amount) AS revenue
FROM orders
WHERE status != 'cancelled'
GROUP BY region;
