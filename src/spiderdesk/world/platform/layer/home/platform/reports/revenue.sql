-- Revenue, as Finance reports it.
select
    channel,
    sum(net_sales) as net_sales,
    sum(shipping) as shipping,
    sum(refunds) as refunds,
    sum(revenue) as revenue
from marts.revenue_daily
where day between :'first' and :'last'
group by rollup ((channel))
order by channel;
