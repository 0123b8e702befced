with hours as (
    select day, date_trunc('hour', placed_at) as hour_utc, count(*) as orders, sum(net) as net_sales
    from {{ ref('fct_orders') }}
    where channel <> 'store'
    group by 1, 2
)

select day, hour_utc, {{ office_time('hour_utc') }} as office_hour, orders, net_sales
from hours
