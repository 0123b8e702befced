-- Customers who placed their first order.
select
    region,
    sum(new_customers) as new_customers
from marts.new_customers_daily
where day between :'first' and :'last'
group by rollup ((region))
order by region;
