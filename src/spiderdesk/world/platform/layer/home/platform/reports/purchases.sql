-- Goods received, in dollars.
select
    supplier_code,
    sum(units) as units,
    sum(value_usd) as value_usd
from marts.purchases_daily
where day between :'first' and :'last'
group by rollup ((supplier_code))
order by supplier_code;
