select
    orders.day,
    orders.channel,
    channels.channel_group,
    orders.region,
    count(*) as orders,
    sum(orders.units) as units,
    sum(orders.gross) as gross_sales,
    sum(orders.discount) as discounts,
    sum(orders.net) as net_sales,
    sum(orders.tax) as tax,
    sum(orders.shipping) as shipping
from {{ ref('fct_orders') }} as orders
join {{ ref('channels') }} as channels on channels.channel = orders.channel
group by orders.day, orders.channel, channels.channel_group, orders.region
