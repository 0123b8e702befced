-- What each promotion has sold, and given away.
select
    promo_code,
    sum(orders) as orders,
    sum(discounts) as discounts,
    sum(net_sales) as net_sales
from marts.promotion_results
where day between :'first' and :'last'
group by rollup ((promo_code))
order by promo_code;
