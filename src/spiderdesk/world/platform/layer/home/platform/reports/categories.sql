-- Sales and gross margin by category.
select
    category,
    channel,
    sum(units) as units,
    sum(net_sales) as net_sales,
    sum(cost) as cost,
    sum(margin) as margin
from marts.category_sales_daily
where day between :'first' and :'last'
group by rollup ((category, channel))
order by category, channel;
