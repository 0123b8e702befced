-- Sales by channel and region.
select
    channel,
    region,
    sum(orders) as orders,
    sum(gross_sales) as gross_sales,
    sum(discounts) as discounts,
    sum(net_sales) as net_sales,
    sum(tax) as tax,
    sum(shipping) as shipping
from marts.sales_daily
where day between :'first' and :'last'
group by rollup ((channel, region))
order by channel, region;
