-- Online sales through the day, in head office time.
select
    hour_utc,
    office_hour,
    sum(orders) as orders,
    sum(net_sales) as net_sales
from marts.online_sales_hourly
where day between :'first' and :'last'
group by rollup ((hour_utc, office_hour))
order by hour_utc, office_hour;
