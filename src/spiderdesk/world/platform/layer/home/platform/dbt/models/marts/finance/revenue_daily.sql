with sales as (
    select day, channel, sum(net_sales) as net_sales, sum(shipping) as shipping
    from {{ ref('sales_daily') }}
    group by day, channel
),

refunded as (
    select day, channel, sum(amount) as refunds
    from {{ ref('refunds_daily') }}
    group by day, channel
)

select
    day,
    channel,
    coalesce(sales.net_sales, 0) as net_sales,
    coalesce(sales.shipping, 0) as shipping,
    coalesce(refunded.refunds, 0) as refunds,
    coalesce(sales.net_sales + sales.shipping, 0) - coalesce(refunded.refunds, 0) as revenue
from sales
full join refunded using (day, channel)
